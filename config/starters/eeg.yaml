# Paths are relative to this file. docs/configuration.md lists all keys.
#   semrepro check --config config.yaml
#   semrepro run --config config.yaml
studies: [eeg]
eeg:
  data:
    path: data                     # a BIDS root, a directory, or a glob of recordings or epochs
    congruent: [congruent]         # the event names or codes of one class
    incongruent: [incongruent]     # and of the other
    # task: sentences              # if the data hold several tasks
    # window: [-0.2, 0.8]          # seconds from the event
    # query: correct == 1          # selects trials by the columns of events.tsv
    # item_column: sentence        # also holds out the test items
    # contrasts: {relatedness: [[congruent], [related]]}
  # preprocess: {reference: [M1, M2], reject: 150}
  erp:                             # fix these before you look at the data
    channels: [Cz, CPz, Pz]
    window: [0.3, 0.5]
  models: [recommended, lda]       # attention_gru and gru add a long nested search
  primary_model: recommended       # its score is the result of the run

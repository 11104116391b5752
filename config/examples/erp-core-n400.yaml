# The word-pair N400 task of ERP CORE (Kappenman et al., 2021): 40 participants, 60 related and 60 unrelated targets.
# docs/own-eeg.md has the step that downloads it.
#
#   semrepro run eeg --config config/examples/erp-core-n400.yaml --out results/erp-core
eeg:
  data:
    path: ../../data/erp-core     # the BIDS root, relative to this file
    task: N400
    event_column: value           # trial_type only says stimulus or response
    congruent: [211, 212]         # related targets, lists 1 and 2
    incongruent: [221, 222]       # unrelated targets
    window: [-0.2, 0.8]
    terminal: [0.3, 0.5]          # a word pair has no last phrase, so this is the usual N400 window
  preprocess:
    reference: [P9, P10]          # next to the mastoids

# Real single-trial N400 data: the word pairs of ERP CORE (Kappenman et al., 2021; CC BY-SA 4.0), as the export that
# comes with EEG-GAN. It has 40 participants and one electrode, CPz, already re-referenced and corrected for eye activity.
# The design is the full nested one: 5 outer folds, each with the 36 settings of Motomura et al. in 10 inner folds.
# A word pair has no last phrase, so there is no terminal window.
#
#   semrepro run eeg --config config/examples/erp-core-n400-cpz.yaml --out results/erp-core-cpz
eeg:
  data:
    path: ../../data/erp-core-n400-cpz    # one MNE Epochs file per participant; set this to your copy
    congruent: [related]
    incongruent: [unrelated]
  primary_model: attention_gru
  outer_folds: 5

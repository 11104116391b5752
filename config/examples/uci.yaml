# Single trials from H. Begleiter's EEG Database (UCI Machine Learning Repository), as one MNE Epochs file per
# participant. The second of two pictures does or does not match the first. That violates an expectation, but it is
# not a language experiment, and the result is not an N400.
#
#   semrepro run eeg --config config/examples/uci.yaml --out results/uci
eeg:
  data:
    path: ../../data/uci/sub-*-epo.fif    # set this to your copy; it is relative to this file
    congruent: [match]
    incongruent: [nomatch]
  outer_folds: loso                       # one participant left out at a time

# Every rule at small sizes. It shrinks simulations and searches, and drops none of a user's data.
note: "Quick preset: few seeds, a small search and short training. Its verdicts are provisional."

dementia:
  seeds: 20

perirhinal:
  seeds: 3

eeg:
  simulation:
    training: 3
    test: 1
    further: 3
    trials: 24
  inner_folds: 2
  epochs: 1
  grid:
    hidden: [5]
    augmentation: [5]
    l2: [0, 0.001]
  detectability:
    effects: [25]
    models: [attention_gru, lda]

robustness:
  values: 1
  seeds: 3

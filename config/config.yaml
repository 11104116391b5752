# The full reproduction, at the published sizes. Every run reads this file first.
# docs/configuration.md lists all keys; `semrepro init DIR` starts a file for your own data.
seed: 0

dementia:
  relearn_epochs: 200
  seeds: 200

perirhinal:
  networks: 6
  delays: [0, 300, 600, 900]

eeg:
  models: [attention_gru, gru, mlp, lda, xdawn, recommended, recommended_aligned]
  inner_folds: 10
  epochs: 3
  grid:
    hidden: [5, 10, 20]
    augmentation: [5, 10, 20]
    l2: [0, 0.0001, 0.001, 0.1]

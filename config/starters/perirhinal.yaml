# Paths are relative to this file. docs/configuration.md lists all keys.
#   semrepro check --config config.yaml
#   semrepro run --config config.yaml
studies: [perirhinal]
perirhinal:
  behaviour: animals.csv           # subject, group, condition, and d or both novel and familiar
  # columns: {subject: RatID, group: Treatment}
  # control_group: sham
  # condition_order: [easy, hard]
  # fit: true                      # fits the model to these animals
  # stimuli: stimuli.csv           # your own pairs of objects
  # lesion_fractions: [0.5, 0.9]

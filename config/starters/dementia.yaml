# Paths are relative to this file. docs/configuration.md lists all keys.
#   semrepro check --config config.yaml
#   semrepro run --config config.yaml
studies: [dementia]
dementia:
  data:
    path: norms.csv                # feature norms, wide or long; remove this line for the paper's tree
    # threshold: 1                 # the least cell value that counts as having the feature
    # category_column: category    # distinguishes the kinds of naming error
    # frequency_column: frequency  # weights the items in skewed relearning
  # hidden: 64
  # relearn_epochs: 200
  # seeds: 200
  # therapy: {items: [dog, cat], neurons_left: 4, epochs: 200}

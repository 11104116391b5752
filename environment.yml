# micromamba create -f environment.yml, in a checkout. pip installs what conda-forge lacks: Snakemake and MNE 1.14.
name: semrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.14.*
  - immutables # Snakemake needs it, and pip would have to compile it
  - matplotlib-base >=3.11
  - numba >=0.65
  - numpy >=2.4
  - pandas >=3.0
  - pytest
  - pytorch >=2.10 cpu*
  - scikit-learn >=1.9
  - scipy >=1.18
  - pip
  - pip:
      - snakemake >=9.27,<10
      - -e .

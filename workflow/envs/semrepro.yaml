# The jobs' environment under --software-deployment-method conda. semrepro itself comes from the launching install.
channels:
  - conda-forge
dependencies:
  - python 3.14.*
  - filelock
  - jinja2 >=3.1
  - matplotlib-base >=3.11
  - numba >=0.65
  - numpy >=2.4
  - pandas >=3.0
  - pytorch >=2.10 cpu*
  - scikit-learn >=1.9
  - scipy >=1.18
  - pip
  - pip:
      - beautifulsoup4
      - mne >=1.14
      - mne-bids >=0.20
      - noto-cjk-sans-jp-regular
      - openpyxl >=3.1
      - platformdirs
      - pydantic >=2.14
      - pymatreader >=1.3
      - pyyaml
      - safetensors >=0.8

# conda env create -f environment.yml && conda activate dimred-course && dimred start
name: dimred-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - anywidget>=0.11
  - chardet>=7.4.3
  - ipykernel>=7.4
  - ipywidgets>=8.1.5
  - jupyterlab>=4.6
  - matplotlib-base>=3.11
  - nbclient>=0.11
  - nbformat>=5.11
  - numpy>=2.5
  - openpyxl>=3.1.5
  - pandas>=3.0
  - pillow>=12.3
  - psutil>=7.2
  - scikit-learn>=1.9
  - scipy>=1.18
  - tqdm>=4.70
  # for the tests
  - hatchling>=1.32
  - hypothesis>=6.170
  - nbgrader>=0.9.5
  - nbval>=0.11
  - pytest>=9.1
  - pytest-timeout>=2.4
  - pytest-xdist>=3.8
  - pip
  - pip:
      - axe-playwright-python>=0.1.8
      - clevercsv>=0.8.5
      - playwright>=1.66
      - -e .[site]

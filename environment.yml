# conda env create -f environment.yml && conda activate tensortutor && make lab
# The versions that shape the stored outputs are those of constraints.txt.
name: tensortutor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - numpy=2.4
  - matplotlib-base=3.11
  - spacy=3.8
  - beautifulsoup4>=4.12
  - click>=8.2,<9
  - cloudpickle>=3
  - einops>=0.8
  - huggingface_hub>=1.1
  - safetensors>=0.4
  - filelock>=3.16
  - ipython>=8.10
  - ipywidgets>=8.1,<9
  - jupyterlab>=4.4,<5
  - jupytext>=1.17,<2
  - latex2mathml>=3.77
  - markdown-it-py>=3
  - mdit-py-plugins>=0.4
  - nbgrader>=0.9.5,<0.10
  - nbval>=0.11,<0.12
  - nh3>=0.2.18
  - platformdirs>=4
  - pooch>=1.8,<2
  - psutil>=6
  - pytest>=8
  - pytest-xdist>=3.8
  - python-calamine>=0.3
  - sacrebleu>=2.4,<3
  - scikit-image>=0.24
  - scikit-learn>=1.5
  - sqlalchemy>=2.1,<3
  - tokenizers>=0.21,<2
  - tqdm>=4.66
  - distributed>=2025.1
  # For the C++ chapters
  - cxx-compiler
  - cmake
  - make
  # For installing the project and for `make test`
  - pip
  - editables
  - hatchling
  - hypothesis
  - mypy
  - ninja
  - python-build
  - ruff
  - transformers>=5
  - uv
  - pip:
      - furo
      - import-linter
      - myst-nb>=1.3
      - playwright

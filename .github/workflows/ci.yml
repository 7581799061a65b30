name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      # PyTorch's own index has the CPU build, which is gigabytes smaller.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Cache compiled C++ and the corpus
        uses: actions/cache@v4
        with:
          path: ~/.cache/tensortutor
          key: tensortutor-${{ runner.os }}-${{ hashFiles('constraints.txt', 'tensortutor/cpp/**', 'solutions/*libtorch*.py') }}
          restore-keys: tensortutor-${{ runner.os }}-
      - run: make setup
      - run: make test ARGS=--junit-xml=validation.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: validation
          path: validation.xml

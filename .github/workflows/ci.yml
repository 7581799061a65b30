name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # A new PyTorch can break the course without any commit.

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: pinned, python: "3.11" }
          - { name: oldest torch, python: "3.12", torch: "torch==2.10.*" }
          - { name: newest, python: "3.x", torch: torch }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - name: Cache compiled C++ and the corpus
        uses: actions/cache@v6
        with:
          path: ~/.cache/tensortutor
          key: ${{ matrix.name }}-${{ hashFiles('constraints.txt', 'tensortutor/cpp/**', 'solutions/*libtorch*/*.py') }}
          restore-keys: ${{ matrix.name }}-
      - run: make setup
      - name: Allow user namespaces, without which the containment tests are skipped
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          .venv/bin/tensortutor doctor | grep 'Containment.*: complete'
      - if: matrix.torch
        run: |
          index=$(python -c 'from grader.environment import CPU_INDEX; print(CPU_INDEX)')
          .venv/bin/pip install --upgrade --index-url "$index" '${{ matrix.torch }}'
      - run: make test ARGS=--junit-xml=validation.xml OTHER_VERSIONS=${{ matrix.torch && 'yes' || '' }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: validation, ${{ matrix.name }}
          path: validation.xml

  learner:
    name: A learner on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, python: .venv/Scripts/python }
          - { os: macos-latest, python: .venv/bin/python }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python start.py doctor
      - run: ${{ matrix.python }} -m pytest tests/platforms

name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Test the core
        run: cargo test --locked
      - name: Install the package
        run: |
          python -m pip install --upgrade pip
          python -m pip install --group test --group docs ".[all]"
      - name: Test the package
        run: |
          python -m pytest --quiet --doctest-modules --pyargs centroidal
          # The reference data is not in the repository, so its tests may skip here.
          CI=false python -m pytest --numprocesses auto --dist loadfile

  versions:
    strategy:
      fail-fast: false
      matrix:
        versions: [lowest, newest]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      # The reference data is not in the repository, so its tests may skip here.
      - run: CI=false make test-${{ matrix.versions }}

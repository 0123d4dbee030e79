name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist

  wheel:
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          path: checks
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v8
        with:
          name: sdist
      - name: Unpack the source distribution
        run: mkdir source && tar -xzf centroidal-*.tar.gz -C source --strip-components 1
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: source
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Use the wheel without extras
        run: |
          python -m pip install source/dist/*.whl
          python checks/.ci/smoke.py
      - name: Test its kernels and threads
        working-directory: checks
        run: |
          python -m pip install pytest scikit-learn pandas polars matplotlib
          # The reference data is not in the repository, so its tests may skip here.
          CI=false python -m pytest tests/python/{test_lloyd,test_precision,test_promises,common/test_runtime}.py
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: source/dist

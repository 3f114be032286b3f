name: Wheels

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [pyproject.toml, setup.py, MANIFEST.in, .github/workflows/wheels.yml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist/*.tar.gz

  wheels:
    name: Wheels on ${{ matrix.os }}
    needs: sdist
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: sdist
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Homebrew's libomp would tie the wheel to this runner's macOS. This one is built for an old
      # macOS, and is the release that scikit-learn bundles, whose copy shares the process.
      - if: runner.os == 'macOS'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-root-path: ${{ runner.temp }}/mamba
          environment-name: libomp
          create-args: llvm-openmp=11.1.0
          condarc: "channels: [conda-forge]"
          init-shell: none
      - run: python -m pip install "cibuildwheel==4.*"
      - name: Build from the sdist, repair, and test each wheel
        run: python -m cibuildwheel --output-dir wheelhouse ./*.tar.gz
        shell: bash
        env:
          LIBOMP: ${{ runner.temp }}/mamba/envs/libomp
      - uses: actions/upload-artifact@v6
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os != 'Windows'
        uses: actions/setup-node@v5
        with:
          node-version: 24
      - if: runner.os != 'Windows'
        run: .ci/run # these runners have pwsh on PATH
      - if: runner.os == 'Windows'
        name: Test without the stories, which need a POSIX shell
        shell: bash
        run: python -m pip install -e '.[dev]' && python -m pytest -n auto -m 'not client'

name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      # The real image sets may not be redistributed, so the tests that need them skip here.
      - run: bash .ci/run
        env:
          MOSSAE_NO_SKIP: ""
  systems:
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install --prefer-binary -e ".[test]"
      - run: python -m pytest
      - run: python -m pytest tests/test_installing.py

name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    container: python:${{ matrix.python }}-bookworm
    steps:
      - uses: actions/checkout@v4
      # The real image sets may not be redistributed, so the tests that need them skip here.
      - run: bash .ci/run
        env:
          MOSSAE_NO_SKIP: ""

name: Tests
on: [push, pull_request]
permissions: { contents: read }

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env: { CHROMIUM: /usr/bin/google-chrome }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: make lint test

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "${{ matrix.python }}" }
      - run: python -m pip install --editable ".[test]"
      - run: python -m pytest --numprocesses 2 -m "not slow or portable"
      - run: python -m tourney run --games 300

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
      # The toolchain, the compile cache and clang-tidy's passes.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/qconv
          key: qconv-${{ hashFiles('third_party/lock.json') }}-${{ github.sha }}
          restore-keys: qconv-${{ hashFiles('third_party/lock.json') }}-
      - run: .ci/run

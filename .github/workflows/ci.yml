name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup toolchain install stable --profile default && rustup default stable
      # Root installs the servers, and lets the boundary test use a second account.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # The fixtures and the snapshots are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile default && rustup default stable
      - run: cargo clippy --workspace --exclude xtask --all-targets --locked -- -D warnings
      - run: cargo test --workspace --exclude xtask --locked --no-fail-fast
      - run: cargo run --locked -- demo

  advisories:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check advisories

# Attaches the packages to a GitHub release. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/termaxa${{ matrix.suffix }}
      # A fresh Windows has no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
        if: runner.os == 'Linux'
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
      - run: cargo build --release --locked --target "$TARGET"
      - name: Try the binary, and hold its version against the tag
        run: |
          "$BINARY" demo
          test "$("$BINARY" --version)" = "termaxa ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: target/binaries
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Pack every binary, and try the packages for Linux
        run: |
          arguments=()
          for binary in target/binaries/*/*; do
            chmod +x "$binary" # An artifact does not keep its mode.
            arguments+=(--target "$(basename "$(dirname "$binary")")" --binary "$binary")
          done
          cargo xtask dist --check --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "${arguments[@]}"
      # On most plans, GitHub attests only for a public repository.
      - uses: actions/attest-build-provenance@v4
        if: ${{ !github.event.repository.private }}
        with:
          subject-path: target/dist/*
      - run: gh release create "$GITHUB_REF_NAME" target/dist/* --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

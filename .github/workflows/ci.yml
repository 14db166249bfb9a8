# Tests on Linux and macOS, and builds a wheel and a tarball for each.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_TERM_COLOR: always
  # The `rust-version` of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  packages:
    needs: test
    if: github.event_name == 'push'
    strategy:
      fail-fast: false
      matrix:
        # A wheel needs at least the C library that it was built with, so these are the older images.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pipx install 'maturin>=1.9,<2'
      - run: .ci/dist
      - name: Audit the sample with the wheel
        run: |
          pipx install target/packages/*.whl
          cronaudit --source sample_data/hermes --now latest
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: target/packages/
          if-no-files-found: error

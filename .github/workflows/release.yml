# A tag such as v1.2.3 becomes a release with a wheel and an archive for each platform. Run by hand, it only builds.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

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
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, policy: "2_28"}
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, policy: musllinux_1_2}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, policy: "2_28"}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    steps:
      # The explanations and templates that are built in must keep their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.policy }}
          rust-toolchain: stable
          args: --release --out dist
      - name: Try the binary of the wheel, and archive it
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -m zipfile --extract dist/*.whl wheel
          name=package-sdk-$TARGET
          mkdir "$name"
          cp wheel/*.data/scripts/package-sdk* LICENSE README.md "$name"
          chmod +x "$name"/package-sdk*
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            test "$("$name/package-sdk" --version)" = "package-sdk ${GITHUB_REF_NAME#v}"
          fi
          "$name/package-sdk" init trial
          "$name/package-sdk" test trial examples/supplier-invoice
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- package* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*

# Builds the wheels and the plain binaries. A tag such as v1.2.3 also drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-aarch64 }
          - { runner: macos-15-intel, name: macos-x86_64 }
          - { runner: macos-15, name: macos-aarch64 }
          - { runner: windows-2025, name: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # the oldest that the wheel serves
      - run: rustup update stable && rustup default stable
      # On Linux this builds in a container, against an old C library.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist --target-dir target/wheel
          manylinux: "2_28"
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl -r python/requirements-test.txt
          python -m pytest
      - name: Build the binary
        run: |
          if [[ $RUNNER_OS == Linux ]]; then
            python -m pip install cargo-zigbuild ziglang
            target=$(uname -m)-unknown-linux-gnu
            cargo zigbuild --release --locked --bin ridgebook --target "$target.2.28"
            echo "BUILT=target/$target/release" >> "$GITHUB_ENV"
          else
            cargo build --release --locked --bin ridgebook
            echo "BUILT=target/release" >> "$GITHUB_ENV"
          fi
      - name: Try the binary, and pack it
        env:
          NAME: ridgebook-${{ matrix.name }}
          BINARY: ridgebook${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          "$BUILT/$BINARY" reproduce
          mkdir "$NAME" packed
          cp "$BUILT/$BINARY" README.md LICENSE-* "$NAME"
          tar -czf "packed/$NAME.tar.gz" "$NAME"
          cp dist/*.whl packed
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: packed
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: packed
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # This fails unless the tag names the version that was built.
          ls packed/ridgebook-"${GITHUB_REF_NAME#v}"-*.whl
          gh release create "$GITHUB_REF_NAME" packed/* --draft --verify-tag --title "$GITHUB_REF_NAME"

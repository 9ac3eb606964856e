name: Study

on:
  pull_request:
  push:
    branches: [main] # only a cache made here serves every pull request

permissions:
  contents: read

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # `diff` reads the snapshots of the base
          persist-credentials: false
      - id: rust
        run: echo "version=$(rustc --version | cut -d ' ' -f 2)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v5
        id: build
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ runner.os }}-rust-${{ steps.rust.outputs.version }}-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: cargo build --locked --bin ridgebook
      # Saved now, since the next step fails when a number moved.
      - uses: actions/cache/save@v5
        if: steps.build.outputs.cache-hit != 'true'
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ steps.build.outputs.cache-primary-key }}
      - name: Reproduce the study
        run: cargo xtask reproduce
      - name: Summarise what moved
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        # HEAD merges the pull request into its base, which is the first parent.
        run: |
          {
            cargo xtask diff HEAD^1 --markdown
            echo
            cargo xtask diff --markdown
          } >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: out/report.html

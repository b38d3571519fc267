name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only where the C library is as new as the builder's, so build on an old one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Build and smoke-test
        run: python installer/bootstrap.py bundle

      - name: Install and use the package and the archive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb openbox xdotool libglib2.0-bin
          sudo .venv/bin/python -m tests.installer.installed_on_linux
      - name: Install, test and uninstall
        if: runner.os == 'Windows'
        run: .venv/Scripts/python -m tests.installer.installed_on_windows
      - name: Test the app from the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          ditto "$RUNNER_TEMP/image/kNN Desktop.app" "$RUNNER_TEMP/kNN Desktop.app"
          hdiutil detach "$RUNNER_TEMP/image"
          codesign --verify --deep --strict "$RUNNER_TEMP/kNN Desktop.app"
          .venv/bin/python -m tests.installer.smoke "$RUNNER_TEMP/kNN Desktop.app/Contents/MacOS"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist/*
          compression-level: 0
          if-no-files-found: error

  wheel:
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Test the source
        run: .ci/run
      - name: Install from a wheel and from git, and smoke-test both
        run: .venv/bin/python -m tests.installer.installed_by_pip

  draft:
    if: github.ref_type == 'tag'
    needs: [bundle, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "kNN Desktop $GITHUB_REF_NAME"

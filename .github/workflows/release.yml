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
        include:
          # A Linux bundle needs a C library about as new as the builder's, and hosted runners do not stay old.
          - { os: ubuntu-latest, container: "debian:12", python: python3 }
          - { os: windows-latest, python: python }
          - { os: macos-latest, python: python }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Debian's Python
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates python3 libpython3.11
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Build and smoke-test
        run: ${{ matrix.python }} installer/bootstrap.py bundle

      - name: Install and use the package and the archive
        if: runner.os == 'Linux'
        run: |
          apt-get install -y --no-install-recommends xvfb openbox xdotool libglib2.0-bin
          .venv/bin/python -m tests.installer.installed_on_linux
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
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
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

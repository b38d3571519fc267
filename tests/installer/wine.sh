#!/usr/bin/env bash
# Builds the Windows installer under Wine from the last commit, then installs, tests and removes it.
#
#     tests/installer/wine.sh FOLDER
#
# Everything goes into FOLDER, which later runs reuse. It needs micromamba, and Debian's wine, wine64, nsis,
# gcc-mingw-w64-x86-64-win32, xvfb, openbox, xdotool and scrot. Screenshots go into FOLDER/screen.
# Its installer is for this test only: release the one built on Windows.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${1:?Name a folder to work in.}"
cd "$1"
work=$PWD
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscms=n;winemenubuilder.exe=;mscoree=;mshtml='
export WINEQT_QPA_PLATFORM=offscreen
system=$WINEPREFIX/drive_c/windows/system32

# Python under Wine accepts pipes as its standard streams, but not files.
bootstrap() { : | wine "$work/python/python.exe" installer/bootstrap.py "$@" 2>&1 | cat; }

if [ ! -d python ]; then
    micromamba create --quiet --yes --prefix "$work/python" --platform win-64 -c conda-forge python=3.11 ucrt
    rm -rf python/lib python/bin # laid out for Linux, and Wine would take lib for Lib
fi
if [ ! -d prefix ]; then
    wineboot --init
    wine winecfg -v win10
    wineserver --wait
    cp python/ucrtbase.dll "$system" # Wine 8 lacks the complex functions that NumPy calls
fi
[ -d source ] || git init --quiet source
cd source
git fetch --quiet "$checkout" HEAD
git checkout --quiet --force FETCH_HEAD
bootstrap knn --help >/dev/null

# Wine 8 lacks parts of three libraries. Stand-ins go into Wine's system folder, never into the bundle.
stand_in() { x86_64-w64-mingw32-gcc -shared -x c - -o "$system/$1.dll" -ladvapi32; }
echo 'char SystemFunction036(void *, unsigned);
      int ProcessPrng(void *bytes, unsigned count) { return SystemFunction036(bytes, count); }' |
    stand_in bcryptprimitives
# Qt calls ICU only for old text encodings, which the app leaves to Python.
objdump -p .venv/Lib/site-packages/PySide6/Qt6Core.dll | grep -oiE '\bucnv_\w+' | sort -u |
    sed 's/.*/void *&(void) { return 0; }/' | stand_in icuuc
# Qt asks for the screen's color profile as it shows a window, and does without one.
printf 'void *%s(void) { return 0; }\n' GetColorProfileFromHandle CloseColorProfile WcsCreateIccProfile \
    OpenColorProfileW | stand_in mscms

# conda keeps Python's own libraries apart from it.
WINEPATH=$(winepath --windows "$work/python/Library/bin") bootstrap bundle freeze
if find build/frozen | grep -iE '/(ucrtbase|icuuc|bcryptprimitives|mscms)\.dll$'; then
    echo "Those were for Wine, and must not be in the bundle." >&2
    exit 1
fi

# A 64-bit Wine cannot run the usual 32-bit installer. makensis reads this file from the home folder.
echo 'Target amd64-unicode' >"$work/.nsisconf.nsh"
mkdir -p dist
HOME=$work python3 -c 'from installer.windows import pack; pack()'
: | wine .venv/Scripts/python.exe -m tests.installer.installed_on_windows 2>&1 | cat

wine dist/*-setup.exe /S
wineserver --wait # Wine takes its screen when it starts
rm -rf "$work/screen"
home=$(echo "$WINEPREFIX"/drive_c/users/*/AppData/Local/Programs/kNN*)
: | python3 -m tests.installer.on_screen_under_wine "$home/knn-desktop.exe" "$work/screen" 2>&1 | cat
wine "$home/uninstall.exe" /S
wineserver --wait
ls -l "$PWD"/dist/*.exe

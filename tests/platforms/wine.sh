#!/bin/sh
# Runs the main job with Windows Python and the locked Windows wheels, under Wine.
#
#     sh tests/platforms/wine.sh WHEEL FOLDER
#
# WHEEL comes from `make wheel`. FOLDER takes 3 GB, and makes a second run quicker.
# Needs uv, micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -eu

wheel=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
mkdir -p "$2"
cd "$2"
export WINEPREFIX="$PWD/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
# NumPy needs functions that Wine's own C runtime lacks.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
venv="Zoë's programs"

[ -d python ] ||
    micromamba create --yes --quiet --prefix "$PWD/python" --platform win-64 -c conda-forge python=3.11
if [ ! -d "$venv" ]; then
    wine wineboot --init
    # Wheels written in Rust ask this library for random bytes, and Wine 8 has none.
    printf 'EXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >random.def
    x86_64-w64-mingw32-as /dev/null -o empty.o
    x86_64-w64-mingw32-ld --shared --entry 0 empty.o random.def \
        -o wine/drive_c/windows/system32/bcryptprimitives.dll
    # As some editors leave the registry.
    wine reg add 'HKCR\.js' /v 'Content Type' /d text/plain /f
    # Under Wine, Python takes a pipe or a terminal for its output, but no file.
    wine python/python.exe -m venv --without-pip "$venv" </dev/null 2>&1 | cat
    cp python/ucrtbase.dll "$venv/Scripts"
fi
cp "$root/requirements.lock" .
uv --system-certs --quiet pip install --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --target "$venv/Lib/site-packages" --constraint requirements.lock \
    --reinstall-package edgewise "$wheel" httpx

WINEPATH="Z:$PWD/python;Z:$PWD/python/Library/bin" PYTHONPATH="Z:$root" PYTHON="$venv/Scripts/python.exe" \
    script --quiet --return --command 'wine "$PYTHON" -m tests.platforms.main_job --all' /dev/null

#!/bin/bash
# Installs a build, runs a test program on the result with an empty cache, then moves the result and runs it again.
set -euo pipefail
cmake=$1 build=$2 program=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

prefix="$scratch/a préfix"
"$cmake" --install "$build" --prefix "$prefix" >/dev/null
OCL_ICD_VENDORS="$prefix/etc/OpenCL/vendors/" WEFT_CACHE_DIR="$scratch/cache-1" "$program"
if ldd "$prefix/lib/libweft.so" "$prefix/bin/weftc" | grep -iE 'llvm|clang|stdc\+\+|not found'; then
    echo "the installed files need the libraries above" >&2
    exit 1
fi

mv "$prefix" "$scratch/moved"
OCL_ICD_VENDORS="$scratch/moved/lib/libweft.so" WEFT_CACHE_DIR="$scratch/cache-2" "$program"

DESTDIR="$scratch/staged" "$cmake" --install "$build" --prefix /usr/local >/dev/null
test "$(cat "$scratch/staged/etc/OpenCL/vendors/weft.icd")" = /usr/local/lib/libweft.so

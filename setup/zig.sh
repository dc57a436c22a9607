#!/bin/bash
# Installs zig, whose C compiler carries the headers and the library stubs of macOS.
set -euo pipefail
prefix="$HOME/.cache/rrtrace/zig"
[ -x "$prefix/bin/zig" ] && exit

echo "==> Installing zig from conda-forge into $prefix"
micromamba create -q -y -p "$prefix" -c conda-forge zig=0.13.0

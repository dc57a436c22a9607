#!/bin/bash
# Installs actionlint, which checks the GitHub Actions workflow.
set -euo pipefail
prefix="$HOME/.cache/rrtrace/actionlint"
[ -x "$prefix/bin/actionlint" ] && exit

echo "==> Installing actionlint from conda-forge into $prefix"
micromamba create -q -y -p "$prefix" -c conda-forge actionlint=1.7.12

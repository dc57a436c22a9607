#!/bin/bash
# Installs the programs that the tests of docs/fleet.md run.
set -euo pipefail
cache="$HOME/.cache/rrtrace"

if [ ! -x "$cache/duckdb/bin/duckdb" ]; then
  echo "==> Installing DuckDB from conda-forge into $cache/duckdb"
  micromamba create -q -y -p "$cache/duckdb" -c conda-forge duckdb-cli=1
fi

if [ ! -d "$cache/jaeger/bin" ]; then
  echo "==> Installing Jaeger from conda-forge into $cache/jaeger"
  micromamba create -q -y -p "$cache/jaeger" -c conda-forge jaeger=1.31
fi

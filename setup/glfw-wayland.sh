#!/bin/bash
# Unpacks GLFW's build for Wayland, which cannot be installed beside the one for X11.
set -euo pipefail
prefix="$HOME/.cache/rrtrace/glfw-wayland"
[ -d "$prefix" ] && exit

echo "==> Unpacking libglfw3-wayland into $prefix"
download=$(mktemp -d)
trap 'rm -r "$download"' EXIT
(cd "$download" && apt-get download -qq libglfw3-wayland)
mkdir -p "$(dirname "$prefix")"
dpkg -x "$download"/*.deb "$prefix"

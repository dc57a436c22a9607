#!/bin/bash
# Installs Rack 2 for the middleware's tests. The bundle can hold only one version, and has Rack 3.
set -euo pipefail
home="$HOME/.cache/rrtrace/rack2"
version=2.2.25
[ -d "$home/gems/rack-$version" ] && exit

echo "==> Installing Rack $version into $home"
gem install --no-document --install-dir "$home" "rack:$version"

#!/bin/bash
# Ruby 3.2 comes without Prism. It goes in a folder of its own, so that tests can also see that Ruby without it.
set -euo pipefail
shopt -s nullglob
version=$(sed -nE 's/^    prism \((.*)\)$/\1/p' "$(dirname "$0")/../Gemfile.lock")

for ruby in "$HOME"/.cache/rrtrace/rubies/3.2.*; do
  gems="$HOME/.cache/rrtrace/prism/${ruby##*/}"
  [ -f "$gems/specifications/prism-$version.gemspec" ] && continue

  echo "==> Installing Prism $version into $gems"
  rm -rf "$gems" # RubyGems would load a newer one that is left there
  env -u RUBYOPT -u RUBYLIB -u GEM_HOME -u GEM_PATH -u BUNDLER_SETUP PATH="$ruby/bin:$PATH" \
    gem install --no-document --install-dir "$gems" "prism:$version"
done

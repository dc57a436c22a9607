#!/bin/sh
# Ruby 3.2 comes without Prism. It goes in a folder of its own, so that tests can also see that Ruby without it.
set -eu
for ruby in "$HOME"/.cache/rrtrace/rubies/3.2.*; do
  gems="$HOME/.cache/rrtrace/prism/${ruby##*/}"
  ls "$gems"/specifications/prism-*.gemspec >/dev/null 2>&1 && continue
  env -u RUBYOPT -u RUBYLIB -u GEM_HOME -u GEM_PATH -u BUNDLER_SETUP PATH="$ruby/bin:$PATH" \
    gem install prism --no-document --install-dir "$gems"
done

#!/bin/bash
# Installs the oldest and the newest Rails that rrtrace supports, each with a Sidekiq, for Ruby 4.0. Bundler would
# spend minutes compiling gems that come with Ruby, so RubyGems installs only those of the lock files that are missing.
set -euo pipefail
bin=$(echo "$HOME"/.cache/rrtrace/rubies/4.0.*/bin)
[ -d "$bin" ] || bin=$(dirname "$(command -v ruby)")

exec env -u RUBYOPT -u RUBYLIB -u GEM_PATH -u BUNDLER_SETUP GEM_HOME="$HOME/.cache/rrtrace/rails" PATH="$bin:$PATH" ruby -rbundler -e '
  locked = ARGV.flat_map { |file| Bundler::LockfileParser.new(File.read(file)).specs }.map { |spec| [spec.name, spec.version] }
  missing = locked.uniq.select { |name, version| Gem::Specification.find_all_by_name(name, version).empty? }
  exit if missing.empty?
  puts "==> Installing Rails and Sidekiq into #{ENV["GEM_HOME"]}"
  exec "gem", "install", "--silent", "--no-document", "--ignore-dependencies", "--install-dir", ENV["GEM_HOME"], *missing.map { |gem| gem.join(":") }
' "$(dirname "$0")"/../test/fixtures/rails/*.gemfile.lock

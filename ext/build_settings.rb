# frozen_string_literal: true

require "rbconfig"
require "shellwords"

# What the extension's build and the programs' build share.
module BuildSettings
  ROOT = File.expand_path("..", __dir__)

  abort "rrtrace does not run on Windows yet. It works under WSL." if RUBY_PLATFORM.match?(/mswin|mingw|cygwin/)
  abort "rrtrace needs CRuby: it traces through that VM's own hooks." unless RUBY_ENGINE == "ruby"

  # RRTRACE_CFLAGS is for development: -Werror, sanitizers, or -DRR_PORTABLE for the portable fallbacks.
  def self.flags
    %w[-std=gnu11 -O2 -g -D_GNU_SOURCE -Wall -Wextra -fvisibility=hidden -pthread] + ENV.fetch("RRTRACE_CFLAGS", "").shellsplit
  end

  def self.libraries = RUBY_PLATFORM.include?("darwin") ? %w[-pthread -liconv] : %w[-pthread -ldl -lm]

  # Paths from the root.
  def self.sources(*globs) = Dir.glob(globs, base: ROOT).sort

  def self.core_sources = sources("core/**/*.c").grep_v(%r{\Acore/cli/})

  # make cannot bear spaces in prerequisites, so it reaches the sources through a link in the build folder.
  def self.link_root
    File.delete("root") if File.symlink?("root")
    File.symlink(ROOT, "root")
  end

  # A rule for each source, which compiles it into obj/ and notes the headers that it read.
  def self.object_rules(sources, command)
    sources.map { |source| <<~MAKE }.join
      #{object(source)}: root/#{source} Makefile
      \t@mkdir -p $(@D) && echo compiling #{source}
      \t@#{command} -MMD -MP -Iroot/core -c root/#{source} -o $@
      -include #{object(source).sub(/o\z/, "d")}
    MAKE
  end

  def self.object(source) = "obj/#{source.sub(/c\z/, "o")}"
end

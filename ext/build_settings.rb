# frozen_string_literal: true

require "rbconfig"
require "shellwords"

# What the extension's build and the programs' build share.
module BuildSettings
  ROOT = File.expand_path("..", __dir__)
  MACOS = RUBY_PLATFORM.include?("darwin")
  # On Apple silicon, neither the compiler nor dlopen looks here unasked.
  HOMEBREW = ENV.fetch("HOMEBREW_PREFIX", "/opt/homebrew")

  abort "rrtrace does not run on Windows yet. It works under WSL." if RUBY_PLATFORM.match?(/mswin|mingw|cygwin/)
  abort "rrtrace needs CRuby: it traces through that VM's own hooks." unless RUBY_ENGINE == "ruby"

  # RRTRACE_CFLAGS is for development: -Werror, sanitizers, or -DRR_PORTABLE for the portable fallbacks.
  def self.flags
    %w[-std=gnu11 -O2 -g -D_GNU_SOURCE -Wall -Wextra -fvisibility=hidden -pthread] +
      (MACOS ? %W[-idirafter #{HOMEBREW}/include] : []) + ENV.fetch("RRTRACE_CFLAGS", "").shellsplit
  end

  def self.libraries = MACOS ? %W[-pthread -lz -liconv -Wl,-rpath,#{HOMEBREW}/lib] : %w[-pthread -lz -ldl -lm]

  # Words for a command in a Makefile.
  def self.recipe(words) = words.shelljoin.gsub("$", "$$")

  # Paths from the root.
  def self.sources(*globs) = Dir.glob(globs, base: ROOT).sort

  def self.core_sources = sources("core/**/*.c").grep_v(%r{\Acore/cli/})

  # How a Makefile in the current folder names the root, since make cannot bear spaces. A build outside the
  # sources uses a link. An installed gem must hold none: it would be a loop to whatever zips or copies it.
  def self.root = File.identical?("..", __dir__) ? "../.." : "root"

  def self.link_root
    File.delete("root") if File.symlink?("root")
    File.symlink(ROOT, "root") if root == "root"
  end

  # A rule for each source, which compiles it into obj/ and notes the headers that it read. In `command`,
  # -Iroot/ stands for the root.
  def self.object_rules(sources, command)
    compile = "#{command} -MMD -MP -Iroot/core".gsub("-Iroot/", "-I#{root}/")
    sources.map { |source| <<~MAKE }.join
      #{object(source)}: #{root}/#{source} Makefile
      \t@mkdir -p $(@D) && echo compiling #{source}
      \t@#{compile} -c #{root}/#{source} -o $@
      -include #{object(source).sub(/o\z/, "d")}
    MAKE
  end

  def self.object(source) = "obj/#{source.sub(/c\z/, "o")}"
end

# frozen_string_literal: true

require_relative "lib/rrtrace/version"

Gem::Specification.new do |spec|
  spec.name = "rrtrace"
  spec.version = Rrtrace::VERSION
  spec.authors = ["The rrtrace authors"]
  spec.summary = "A fast tracer for Ruby with a live timeline"
  spec.description = "Records every call, GC pause, thread state and system call of a Ruby program, " \
    "draws them on a live timeline, and explains why one call was slow."
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"

  spec.files = Dir.chdir(__dir__) do
    Dir["{core,docs,exe,ext,lib,sig,visualizer}/**/*", "README.md", "LICENSE.txt"]
      .select { |path| File.file?(path) }
      .grep_v(%r{\.(so|bundle|o|png)\z|/Makefile\z|/mkmf\.log\z})
  end
  spec.bindir = "exe"
  spec.executables = ["rrtrace"]
  spec.extensions = ["ext/rrtrace/extconf.rb", "ext/programs/extconf.rb"]
  # RubyInstaller installs these with pacman before it builds the gem.
  spec.metadata["msys2_mingw_dependencies"] = "zlib zstd"

  # For the source of zstd that it ships, which is compiled where the system has none. It is never required.
  spec.add_dependency "zstd-ruby", ">= 1.5", "< 3"
end

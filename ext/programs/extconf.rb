# frozen_string_literal: true

# Writes a Makefile that builds the reader programs into libexec/. They do not link against Ruby.
require_relative "../build_settings"

Program = Struct.new(:name, :sources, :flags, :libraries)

core = Program.new("rrtrace-core", BuildSettings.sources("core/cli/*.c"), [], [])
programs = [core]

compiler = [ENV["CC"] || RbConfig::CONFIG["CC"], BuildSettings.flags.shelljoin].join(" ")
shared = BuildSettings.core_sources
rules = programs.map do |program|
  objects = (shared + program.sources).map { |source| BuildSettings.object(source) }.join(" ")
  BuildSettings.object_rules(program.sources, "#{compiler} #{program.flags.shelljoin}") + <<~MAKE
    #{program.name}: #{objects}
    \t@#{compiler} -o $@ #{objects} #{(program.libraries + BuildSettings.libraries).shelljoin}
  MAKE
end

names = programs.map(&:name).join(" ")
BuildSettings.link_root
File.write("Makefile", <<~MAKE)
  LIBEXEC = root/libexec
  all: #{names}
  install: all
  \t@mkdir -p "$(LIBEXEC)" && for name in #{names}; do cmp -s $$name "$(LIBEXEC)/$$name" || install -m 755 $$name "$(LIBEXEC)"; done
  clean:
  \t@rm -rf obj #{names}
  .PHONY: all install clean
  #{BuildSettings.object_rules(shared, compiler)}
  #{rules.join}
MAKE

# frozen_string_literal: true

# Writes a Makefile that builds the collector programs into a folder, LIBEXEC. They do not link against Ruby.
#
# In an installed gem, that folder is beside the extension, because Bundler's cache and some packagers keep only what
# a build puts in `sitearchdir`. Older RubyGems sets that in RbConfig, and newer on make's command line.
require_relative "../build_settings"
require_relative "../zstd_library"
require_relative "window_libraries"

Program = Struct.new(:name, :sources, :flags, :libraries)

cc = ENV["CC"] || RbConfig::CONFIG["CC"]
compiler = "#{cc} #{BuildSettings.flags.shelljoin}"
zstd = ZstdLibrary.find(cc)
programs = [Program.new("rrtrace-core", BuildSettings.sources("core/cli/*.c"), [], [])]

window = WindowLibraries.new(compiler)
if window.missing.empty?
  programs << Program.new("rrtrace", BuildSettings.sources("visualizer/**/*.c", "core/cli/{command,output_file}.c"),
    ["-Iroot/visualizer", *window.flags], window.libraries)
  note = %(rm -f "$(LIBEXEC)/visualizer-missing.txt")
else
  excuse = "the window was not built: install the Debian packages #{window.missing.join(" ")}, then install rrtrace again " \
    "(`rrtrace doctor` has the line for dnf and brew)"
  warn "rrtrace: #{excuse}"
  note = %(rm -f "$(LIBEXEC)/rrtrace" && echo '#{excuse}' > "$(LIBEXEC)/visualizer-missing.txt")
end

shared = BuildSettings.core_sources
rules = programs.each_with_index.map do |program, index|
  objects = ((shared + program.sources).map { |source| BuildSettings.object(source) } + zstd.objects).join(" ")
  BuildSettings.object_rules(program.sources - programs.take(index).flat_map(&:sources), "#{compiler} #{program.flags.shelljoin}") + <<~MAKE
    #{program.name}: #{objects}
    \t@#{compiler} -o $@ #{objects} #{(program.libraries + zstd.libraries + BuildSettings.libraries).shelljoin}
  MAKE
end

names = programs.map(&:name).join(" ")
BuildSettings.link_root
File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}
  LIBEXEC = $(sitearchdir)/rrtrace/libexec
  all: #{names}
  install: all
  \t@mkdir -p "$(LIBEXEC)" && for name in #{names}; do cmp -s $$name "$(LIBEXEC)/$$name" || install -m 755 $$name "$(LIBEXEC)"; done
  \t@#{note}
  clean:
  \t@rm -rf obj #{names}
  .PHONY: all install clean
  #{BuildSettings.object_rules(shared, "#{compiler} #{BuildSettings.recipe(zstd.flags)}")}
  #{zstd.rules(compiler)}
  #{rules.join}
MAKE

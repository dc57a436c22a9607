# frozen_string_literal: true

# Writes a Makefile that builds the collector programs into a folder, LIBEXEC. They do not link against Ruby.
#
# In an installed gem, that folder is beside the extension, because Bundler's cache and some packagers keep only what
# a build puts in `sitearchdir`. Older RubyGems sets that in RbConfig, and newer on make's command line.
require_relative "../build_settings"
require_relative "../zstd_library"
require_relative "window_libraries"

Program = Struct.new(:name, :sources, :flags, :libraries, :other_objects)

EXE = RbConfig::CONFIG["EXEEXT"]

cc = ENV["CC"] || RbConfig::CONFIG["CC"]
compiler = "#{cc} -fPIC #{BuildSettings.flags.shelljoin}"
zstd = ZstdLibrary.find(cc)
programs = [Program.new("rrtrace-core#{EXE}", BuildSettings.sources("core/cli/*.c"), [], [], [])]

IN_THEIR_PLACE = ["visualizer/window/without_libraries.c"].freeze

window = WindowLibraries.new(compiler)
visualizer = BuildSettings.sources("visualizer/**/*.c", "core/cli/{command,inputs,output_file}.c")
if window.missing.empty?
  programs << Program.new("rrtrace#{EXE}", visualizer - IN_THEIR_PLACE, ["-Iroot/visualizer", *window.flags], window.libraries, ["page.o"])
  note = %(rm -f "$(LIBEXEC)/native-window-missing.txt")
else
  programs << Program.new("rrtrace#{EXE}", visualizer - BuildSettings::NEED_WINDOW_LIBRARIES, ["-Iroot/visualizer"], [], ["page.o"])
  remedy = "install the Debian packages #{window.missing.join(" ")}, then install rrtrace again (`rrtrace doctor` has the line for dnf and brew)"
  remedy = "run the commands that `rrtrace doctor` prints" if BuildSettings::WINDOWS || BuildSettings::MACOS
  excuse = "only the browser window was built: for a native one, #{remedy}"
  warn "rrtrace: #{excuse}"
  note = %(echo '#{excuse}' > "$(LIBEXEC)/native-window-missing.txt")
end

shared = BuildSettings.core_sources
rules = programs.each_with_index.map do |program, index|
  objects = ((shared + program.sources).map { |source| BuildSettings.object(source) } + program.other_objects + zstd.objects).join(" ")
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
  \t@rm -rf obj page.o #{names}
  page.o: #{BuildSettings.root}/visualizer/browser/page.html
  \t@{ echo 'const unsigned char rr_page_html[] = {'; od -An -v -tu1 $? | sed 's/[0-9][0-9]*/&,/g'; \\
  \t  echo '}; const __SIZE_TYPE__ rr_page_html_size = sizeof rr_page_html;'; } | #{compiler} -x c -c - -o $@
  .PHONY: all install clean
  #{BuildSettings.object_rules(shared, "#{compiler} #{BuildSettings.recipe(zstd.flags)}")}
  #{zstd.rules(compiler)}
  #{rules.join}
MAKE

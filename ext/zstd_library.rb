# frozen_string_literal: true

require "open3"
require "shellwords"
require "tmpdir"
require_relative "build_settings"

# zstd, as a build needs it: `flags` to compile with, `rules` that make `objects`, and `libraries` to link.
#
# Ruby loads an extension's symbols, and those of its shared libraries, for all later ones to bind to. Another
# gem's own zstd could then run half on ours. So on ELF systems it is linked statically, and hidden.
module ZstdLibrary
  def self.find(compiler) = System.new.then { |system| system.links?(compiler) ? system : Source.new }

  # The one that the system's packages installed.
  class System
    PROBE = <<~C
      #include <zstd.h>
      size_t probe(void) { return ZSTD_CCtx_setParameter(ZSTD_createCCtx(), ZSTD_c_minMatch, 7); }
    C

    def flags = []

    def objects = []

    def rules(_compiler) = ""

    def libraries
      BuildSettings::MACOS ? %W[-L#{BuildSettings::HOMEBREW}/lib -lzstd] : %w[-l:libzstd.a -Wl,--exclude-libs,libzstd.a]
    end

    def links?(compiler)
      Dir.mktmpdir do |dir|
        command = [*compiler.shellsplit, *BuildSettings.flags, "-fPIC", "-shared", "-o", "#{dir}/probe", "-x", "c", "-", *libraries]
        Open3.capture2e(*command, stdin_data: PROBE).last.success?
      end
    end
  end

  # The source that the zstd-ruby gem ships. RubyGems and Bundler install a dependency before they build us.
  class Source
    IN_GEMS = "gems/zstd-ruby-*/ext/zstdruby/libzstd"
    MISSING = "rrtrace needs zstd: run `gem install zstd-ruby`, or install libzstd-dev (apt), libzstd-static (dnf) or zstd (brew)."

    # Traces are written at the fastest level. The slower ones would take most of the time to compile.
    UNUSED = %w[DFAST GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA].map { |strategy| "-DZSTD_EXCLUDE_#{strategy}_BLOCK_COMPRESSOR" }
    OPTIONS = ["-w", "-g0", "-DZSTD_DISABLE_ASM", "-DZSTD_TRACE=0", *UNUSED].freeze

    # `gem install --install-dir` puts the gem beside this one, and outside Gem.path.
    def initialize
      homes = [*Gem.path, File.expand_path("../..", BuildSettings::ROOT)]
      found = homes.flat_map { |home| Dir.glob(IN_GEMS, base: home).map { |folder| [home, folder] } }
      newest = found.max_by { |_, folder| folder.scan(/\d+/).map(&:to_i) } || abort(MISSING)
      @folder = File.join(*newest).force_encoding("UTF-8")
    end

    def flags = ["-isystem", @folder, "-DZSTDLIB_VISIBILITY=", "-DZSTDERRORLIB_VISIBILITY="]

    def sources = Dir.glob("{common,compress,decompress}/*.c", base: @folder).map { |source| File.join(@folder, source) }

    def objects = sources.map { |source| "obj/zstd/#{File.basename(source, ".c")}.o" }

    # The sources are no prerequisites, since make cannot bear the spaces that their paths may have.
    def rules(compiler)
      objects.zip(sources).map { |object, source| <<~MAKE }.join
        #{object}: Makefile
        \t@mkdir -p $(@D) && echo compiling zstd/#{File.basename(source)}
        \t@#{compiler} #{BuildSettings.recipe([*flags, *OPTIONS, "-c", source])} -o $@
      MAKE
    end

    def libraries = []
  end
end

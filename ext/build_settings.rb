# frozen_string_literal: true

require "rbconfig"
require "shellwords"

# What the extension's build and the programs' build share.
module BuildSettings
  ROOT = File.expand_path("..", __dir__)
  MACOS = RUBY_PLATFORM.include?("darwin")
  WINDOWS = RUBY_PLATFORM.include?("mingw")
  # On Apple silicon, neither the compiler nor dlopen looks here unasked.
  HOMEBREW = ENV.fetch("HOMEBREW_PREFIX", "/opt/homebrew")

  abort "On Windows, rrtrace needs a Ruby that was built with MinGW, such as RubyInstaller's." if RUBY_PLATFORM.match?(/mswin|cygwin/)
  abort "rrtrace needs CRuby: it traces through that VM's own hooks." unless RUBY_ENGINE == "ruby"

  # RRTRACE_CFLAGS is for development: -Werror, sanitizers, or -DRR_PORTABLE for the portable fallbacks.
  def self.flags
    %w[-std=gnu11 -O2 -g -D_GNU_SOURCE -Wall -Wextra -fvisibility=hidden -pthread] +
      (MACOS ? %W[-idirafter #{HOMEBREW}/include] : []) + ENV.fetch("RRTRACE_CFLAGS", "").shellsplit
  end

  # For rrtrace's own sources on Windows, where -Iroot/ stands for the root.
  POSIX_FOR_WINDOWS = %w[-DWIN32_LEAN_AND_MEAN -Iroot/core/platform/windows/include -includeplatform/windows/posix.h -U_WIN32_WINNT -D_WIN32_WINNT=0x0602
    -D_POSIX_THREAD_SAFE_FUNCTIONS -D_FILE_OFFSET_BITS=64].freeze

  # On Windows the DLLs of MinGW's own libraries are not on a program's path, so they are linked in.
  def self.libraries
    return %w[-static-libgcc -l:libz.a -l:libwinpthread.a -lws2_32 -lbcrypt -lshell32] if WINDOWS

    MACOS ? %W[-pthread -lz -liconv -Wl,-rpath,#{HOMEBREW}/lib] : %w[-pthread -lz -ldl -lm]
  end

  # Words for a command in a Makefile.
  def self.recipe(words) = words.shelljoin.gsub("$", "$$")

  # Paths from the root.
  def self.sources(*globs) = Dir.glob(globs, base: ROOT).sort

  NEED_WINDOW_LIBRARIES = sources("visualizer/window/{glfw,native,sdl,volk,vulkan*}.c", "visualizer/{app/gpu,draw/raster,draw/system_fonts}.c").freeze

  # On Windows, a file in core/platform/windows/ takes the place of the one of its name above it.
  def self.core_sources(windows: WINDOWS)
    own, common = sources("core/**/*.c").grep_v(%r{\Acore/cli/}).partition { |source| source.include?("/windows/") }
    windows ? common - own.map { |source| source.sub("windows/", "") } + own : common
  end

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
    compile = "#{[command, *(POSIX_FOR_WINDOWS if WINDOWS)].join(" ")} -MMD -MP -Iroot/core".gsub("-Iroot/", "-I#{root}/")
    sources.map { |source| <<~MAKE }.join
      #{object(source)}: #{root}/#{source} Makefile
      \t@mkdir -p $(@D) && echo compiling #{source}
      \t@#{compile} -c #{root}/#{source} -o $@
      -include #{object(source).sub(/o\z/, "d")}
    MAKE
  end

  def self.object(source) = "obj/#{source.sub(/c\z/, "o")}"
end

# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../ext/build_settings"

# Compiles for Windows. `rake test:windows` also links the result, and runs it under Wine.
class WindowsTest < TestCase
  # This Ruby's headers stand in for a MinGW Ruby's, once they are told how Windows differs.
  LACKING = /^#define (HAVE_(SYS_(?!TYPES|STAT|TIME_)\w+|ALLOCA|STRINGS|GRP|PWD|SYSCALL|UCONTEXT|LANGINFO)_H|HAVE_STRUCT_STAT_\w+|HAVE_(ALLOCA|EXPLICIT_BZERO)) .*/
  DIFFERENT = {"SIZEOF_LONG" => 4, "SIZEOF_CLOCK_T" => 4, "SIZEOF_DEV_T" => 4, "rb_uid_t" => "int", "rb_gid_t" => "int", "rb_pid_t" => "int"}.freeze

  # Linux's packages have the same headers as MSYS2's, but for SDL2's settings.
  HEADERS = %w[zstd.h zstd_errors.h GLFW vulkan vk_video volk.h volk.c fontconfig freetype2/* harfbuzz/* libpng16/* SDL2/*].freeze

  def compile(*arguments)
    flags = [*BuildSettings.flags, "-I#{dir}/precompiled", *BuildSettings::POSIX_FOR_WINDOWS, "-Iroot/core", *arguments].map { |flag| flag.sub("-Iroot/", "-I#{ROOT}/") }
    assert_empty succeed(execute("x86_64-w64-mingw32-gcc", "-Werror", "-isystem", dir, *flags, chdir: ROOT)).err
  end

  # Most of the time would go on the header that comes before every source.
  def assert_compiles(sources, *flags)
    compile(*flags, "-x", "c-header", write("empty.h", ""), "-o", write("precompiled/platform/windows/posix.h.gch", ""))
    compile(*flags, "-Winvalid-pch", "-fsyntax-only", *sources)
  end

  def test_the_commands_and_the_windows_compile
    FileUtils.cp_r(Dir.glob(HEADERS.map { |name| "/usr/include/#{name}" }).uniq { |file| File.basename(file) }, dir)
    write("SDL_config.h", %(#include "SDL_platform.h"\n#include <stdarg.h>\n#define HAVE_STDINT_H 1\n#define SDL_VIDEO_DRIVER_WINDOWS 1\n))
    assert_compiles(BuildSettings.core_sources(windows: true) + BuildSettings.sources("core/cli/*.c", "visualizer/**/*.c"), "-Iroot/visualizer")
  end

  def test_the_extension_compiles
    config = File.read("#{RbConfig::CONFIG["rubyarchhdrdir"]}/ruby/config.h").gsub(LACKING, "")
    DIFFERENT.each { |name, value| config.sub!(/^#define #{name} .*/, "#define #{name} #{value}") }
    write("ruby/config.h", config)
    write("ruby/win32.h", "#include <winsock2.h>\n#include <ws2tcpip.h>\n")
    write("ruby/internal/intern/select/win32.h", "typedef fd_set rb_fdset_t;\n")
    assert_compiles(BuildSettings.sources("ext/rrtrace/**/*.c"), "-isystem", RbConfig::CONFIG["rubyhdrdir"], "-Iroot/ext/rrtrace", "-DRR_IN_RUBY")
  end
end

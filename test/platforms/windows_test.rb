# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../ext/build_settings"

# Compiles for Windows. `rake test:windows` also links the result, and runs it under Wine.
class WindowsTest < TestCase
  # This Ruby's headers stand in for a MinGW Ruby's, once they are told how Windows differs.
  SIZES = {"SIZEOF_LONG" => 4, "SIZEOF_CLOCK_T" => 4, "SIZEOF_DEV_T" => 4, "HAVE_LONG_LONG" => 1}.freeze
  LACKING = /^#define (HAVE_(SYS_(?!TYPES|STAT|TIME_)\w+|ALLOCA|STRINGS|GRP|PWD|SYSCALL|UCONTEXT|LANGINFO)_H|HAVE_STRUCT_STAT_\w+|HAVE_(ALLOCA|EXPLICIT_BZERO)|rb_(uid|gid|pid|rlim)_t) .*/

  def assert_compiles(sources, *flags)
    FileUtils.cp(Dir["/usr/include/{zstd,zstd_errors}.h"], dir)
    flags = [*BuildSettings.flags, *BuildSettings::POSIX_FOR_WINDOWS, "-Iroot/core", *flags].map { |flag| flag.sub("-Iroot/", "-I#{ROOT}/") }
    assert_empty succeed(execute("x86_64-w64-mingw32-gcc", "-fsyntax-only", "-Werror", "-isystem", dir, *flags, *sources, chdir: ROOT)).err
  end

  def test_the_commands_and_the_browser_window_compile
    window = BuildSettings.sources("visualizer/**/*.c") - BuildSettings::NEED_WINDOW_LIBRARIES
    assert_compiles(BuildSettings.core_sources(windows: true) + BuildSettings.sources("core/cli/*.c") + window, "-Iroot/visualizer")
  end

  def test_the_extension_compiles
    config = File.read("#{RbConfig::CONFIG["rubyarchhdrdir"]}/ruby/config.h").gsub(LACKING, "")
    SIZES.each { |name, size| config.sub!(/^#define #{name} .*/, "#define #{name} #{size}") }
    write("ruby/config.h", "#{config}\n#{%w[uid gid pid].map { |id| "#define rb_#{id}_t int\n" }.join}")
    sources = BuildSettings.sources("ext/rrtrace/**/*.c")
    assert_compiles(sources, "-isystem", RbConfig::CONFIG["rubyhdrdir"], "-Iroot/ext/rrtrace", "-DRR_IN_RUBY")
  end
end

# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../ext/zstd_library"

# No Mac runs here, so this compiles the core against Apple's headers and links it against Apple's libraries.
class MacosTest < TestCase
  ZIG = File.join(Dir.home, ".cache/rrtrace/zig/bin/zig")
  MACH_O = 0xfeedfacf
  PROCESSORS = {"aarch64" => 0x0100000c, "x86_64" => 0x01000007}.freeze

  # macOS has these libraries, and zig has no stubs for them.
  STUBS = {"iconv" => %w[iconv iconv_open iconv_close], "z" => %w[crc32_z deflate deflateEnd deflateInit2_]}.freeze

  def write_stub(library, functions) = write("lib#{library}.tbd", <<~TBD)
    --- !tapi-tbd
    tbd-version: 4
    targets: [ x86_64-macos, arm64-macos ]
    install-name: '/usr/lib/lib#{library}.dylib'
    exports:
      - targets: [ x86_64-macos, arm64-macos ]
        symbols: [ #{functions.map { |name| "_#{name}" }.join(", ")} ]
    ...
  TBD

  def assert_builds(processor, *arguments)
    STUBS.each { |library, functions| write_stub(library, functions) }
    succeed(execute(ZIG, "cc", "-target", "#{processor}-macos.11.0", *BuildSettings.flags, "-O0", "-g0", "-fno-sanitize=undefined", "-Werror",
      "-I#{ROOT}/core", *arguments, "-L.", "-liconv", "-lz", "-o", "built"))
    assert_equal [MACH_O, PROCESSORS[processor]], File.binread(path("built"), 8).unpack("VV")
  end

  # macOS comes without zstd.
  def test_the_core_builds
    zstd = ZstdLibrary::Source.new
    succeed(execute(ZIG, "cc", "-target", "aarch64-macos.11.0", "-O0", "-g0", "-fno-sanitize=undefined", "-DZSTD_NO_INLINE", *zstd.flags,
      *ZstdLibrary::Source::OPTIONS, *zstd.sources, "-c"))
    assert_builds("aarch64", *zstd.flags, *Dir["#{ROOT}/core/**/*.c"].grep_v(%r{/platform/windows/}), *Dir.glob("*.o", base: dir))
  end

  def test_what_depends_on_the_processor_builds_for_intel
    assert_builds("x86_64", "-shared", *Dir["#{ROOT}/core/{base,platform}/*.c"])
  end

  def test_the_browser_window_compiles
    sources = BuildSettings.sources("visualizer/**/*.c") - BuildSettings::NEED_WINDOW_LIBRARIES
    assert_builds("aarch64", "-I#{ROOT}/visualizer", "-shared", "-undefined", "dynamic_lookup", *sources.map { |source| "#{ROOT}/#{source}" })
  end

  # This Ruby's headers stand in for those of a Mac's, once they are told what its libc has.
  def test_the_extension_compiles
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").flat_map { |folder| ["-isystem", folder] }
    assert_builds("aarch64", *headers, "-DHAVE_STRLCPY", "-DHAVE_STRLCAT", "-I#{ROOT}/ext/rrtrace", "-shared", "-undefined", "dynamic_lookup",
      *Dir["#{ROOT}/ext/rrtrace/**/*.c"])
  end
end

# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../ext/build_settings"

# No Mac runs here, so this compiles the core against Apple's headers and links it against Apple's libraries.
class MacosTest < TestCase
  ZIG = File.join(Dir.home, ".cache/rrtrace/zig/bin/zig")
  MACH_O = 0xfeedfacf
  PROCESSORS = {"aarch64" => 0x0100000c, "x86_64" => 0x01000007}.freeze

  # macOS has libiconv, and zig has no stub for it.
  ICONV = <<~TBD
    --- !tapi-tbd
    tbd-version: 4
    targets: [ x86_64-macos, arm64-macos ]
    install-name: '/usr/lib/libiconv.2.dylib'
    exports:
      - targets: [ x86_64-macos, arm64-macos ]
        symbols: [ _iconv, _iconv_open, _iconv_close ]
    ...
  TBD

  def assert_builds(processor, *arguments)
    write("libiconv.tbd", ICONV)
    succeed(execute(ZIG, "cc", "-target", "#{processor}-macos.11.0", *BuildSettings.flags, "-O0", "-g0", "-Werror",
      "-I#{ROOT}/core", *arguments, "-L.", "-liconv", "-o", "built"))
    assert_equal [MACH_O, PROCESSORS[processor]], File.binread(path("built"), 8).unpack("VV")
  end

  PROCESSORS.each_key do |processor|
    define_method(:"test_the_core_builds_for_#{processor}") { assert_builds(processor, *Dir["#{ROOT}/core/**/*.c"]) }
  end

  # This Ruby's headers stand in for those of a Mac's, once they are told what its libc has.
  def test_the_extension_compiles
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").flat_map { |folder| ["-isystem", folder] }
    assert_builds("aarch64", *headers, "-DHAVE_STRLCPY", "-DHAVE_STRLCAT", "-I#{ROOT}/ext/rrtrace", "-shared", "-undefined", "dynamic_lookup",
      *Dir["#{ROOT}/ext/rrtrace/**/*.c"])
  end
end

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

  PROCESSORS.each do |processor, type|
    define_method(:"test_the_core_builds_for_#{processor}") do
      write("libiconv.tbd", ICONV)
      sources = Dir["#{ROOT}/core/**/*.c"]
      succeed(execute(ZIG, "cc", "-target", "#{processor}-macos.11.0", *BuildSettings.flags, "-O0", "-g0", "-Werror",
        "-I#{ROOT}/core", *sources, "-L.", "-liconv", "-o", "rrtrace-core"))
      assert_equal [MACH_O, type], File.binread(path("rrtrace-core"), 8).unpack("VV")
    end
  end
end

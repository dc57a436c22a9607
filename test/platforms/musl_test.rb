# frozen_string_literal: true

require_relative "../install/installing"
require_relative "../../ext/build_settings"

# Compiles against musl with no kernel headers, as on Alpine. `rake test:musl` also runs the result.
class MuslTest < TestCase
  include Installing

  # This Ruby's headers stand in for Alpine's, once they are told what musl has.
  def test_the_extension_and_the_commands_compile_into_what_musl_can_load
    FileUtils.cp(Dir["/usr/include/{zlib,zconf,zstd,zstd_errors}.h"], dir)
    headers = [dir, *RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir")].flat_map { |folder| ["-isystem", folder] }
    succeed(launch("musl-gcc", *BuildSettings.flags, "-O0", "-g0", "-Werror", "-fPIC", "-shared", *headers, "-DHAVE_STRLCPY", "-DHAVE_STRLCAT",
      "-I#{ROOT}/core", "-I#{ROOT}/ext/rrtrace", *Dir["#{ROOT}/{core,ext/rrtrace}/**/*.c"].grep_v(%r{/platform/windows/}), "-o", "built.so").finish(BUILD_SECONDS))
    elf = succeed(execute("readelf", "--wide", "--dynamic", "--segments", "built.so")).out
    assert_match(/^ +TLS /, elf)
    refute_match(/STATIC_TLS/, elf)
  end
end

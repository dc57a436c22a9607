# frozen_string_literal: true

require "shellwords"
require_relative "installing"

# A Gemfile with a git URL, on a server that has no GLFW, Vulkan, SDL2 or zstd. They are hidden in a mount
# namespace of the test's own, under empty files and folders.
class ServerTest < TestCase
  include Installing

  GRAPHICS = Dir["/usr/{include,lib/*,lib/*/pkgconfig}/{GLFW,SDL2,vulkan,volk,glfw3,sdl2,zstd,libglfw,libSDL2,libvulkan}{,.*,-*}"]
  # The compiler itself needs this one, so it goes once the build is over.
  ZSTD = Dir["/usr/lib/*/libzstd.so*"]
  ZLIB = Dir["/usr/lib/*/libz.so*"]

  def without(paths)
    refute_empty paths
    mounts = paths.map { |hidden| File.realpath(hidden) }.uniq.map do |hidden|
      ["mount", "--bind", File.directory?(hidden) ? path("empty") : path("empty file"), hidden].shelljoin
    end
    ["unshare", "--map-root-user", "--mount", "sh", "-ec", "#{mounts.join("\n")}\nexec \"$@\"", "sh"]
  end

  def setup
    FileUtils.mkdir(path("empty"))
    write("empty file", "")
    source = copy_sources("source")
    git = %w[git -c user.name=Test -c user.email=test@example.invalid]
    [%w[init -q -b main], %w[add .], %w[commit -qm rrtrace]].each { |step| succeed(execute(*git, *step, chdir: source)) }
    write("my app/Gemfile", "gem \"rrtrace\", git: \"file://#{source}\", branch: \"main\"\n")
    # The built gem's test compiles with optimisation, which takes several times as long.
    @place = {chdir: path("my app"), env: {"BUNDLE_PATH" => "vendor/bundle", "HOME" => dir, "MAKEFLAGS" => MAKEFLAGS, "RRTRACE_CFLAGS" => "-O0 -g0"}}
  end

  def test_recording_reports_and_exports_work
    succeed(run_there(*without(GRAPHICS), "bundle", "install"))
    rrtrace = [*without(GRAPHICS + ZSTD), "bundle", "exec", "rrtrace"]
    assert_main_job(path("my app"), *rrtrace)
    assert_says_what_is_missing(rrtrace)
    assert_compression_is_optional(rrtrace)
  end

  private

  def assert_says_what_is_missing(rrtrace)
    doctor = succeed(run_there(*rrtrace, "doctor")).out
    assert_match(/yes +recording.*yes +exports.*no +compression.*no +the window/m, doctor)
    assert_match(/apt-get install libzstd1\n.*apt-get install .*libglfw3-dev.*\n +bundle pristine rrtrace\n/m, doctor)

    view = run_there(*rrtrace, "view", "script.rrtrace")
    assert_equal [1, 1], [view.code, view.err.lines.size]
    assert_match(/libsdl2-dev/, view.err)
    assert_match(/Examples:/, succeed(run_there(*rrtrace, "view", "--help")).out)
    assert_match(/recording to .*\.rrtrace/, succeed(run_there("env", "DISPLAY=:4095", *rrtrace, "my script.rb")).err)
  end

  def assert_compression_is_optional(rrtrace)
    succeed(run_there("bundle", "exec", "rrtrace", "-o", "packed.rrtrace", "my script.rb"))
    assert_operator File.size(path("my app/packed.rrtrace")), :<, File.size(path("my app/script.rrtrace"))
    refused = run_there(*rrtrace, "report", "packed.rrtrace")
    assert_equal 1, refused.code
    assert_match(/libzstd1/, refused.err)

    core = Dir[path("my app/vendor/**/libexec/rrtrace-core")].fetch(0)
    write("my app/deep.rb", "def dive(n) = n.zero? || dive(n - 1)\ndive(900)\n")
    succeed(run_there(*rrtrace, "-o", "deep.rrtrace", "deep.rb"))
    stored, packed = [without(ZLIB), []].map { |hiding| succeed(run_there(*hiding, core, "export", "deep.rrtrace", "-o", "-", "--format", "pprof")).out }
    assert_operator stored.bytesize, :>, 10 * packed.bytesize
    assert_equal Zlib.gunzip(packed), Zlib.gunzip(stored)
  end
end

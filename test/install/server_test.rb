# frozen_string_literal: true

require "net/http"
require "shellwords"
require_relative "installing"

# A Gemfile with a git URL, on a server that has no GLFW, Vulkan, SDL2 or zstd. They are hidden in a mount
# namespace of the test's own, under empty files and folders.
class ServerTest < TestCase
  include Installing

  GRAPHICS = Dir["/usr/{include,lib/*,lib/*/pkgconfig}/{GLFW,SDL2,vulkan,volk,glfw3,sdl2,libglfw,libSDL2,libvulkan}{,.*,-*}"]
  ZSTD_TO_BUILD = Dir["/usr/{include/zstd*.h,lib/*/libzstd.a}"]
  # The compiler itself needs this one, so it goes once the build is over.
  ZSTD_TO_RUN = Dir["/usr/lib/*/libzstd.so*"]
  # Optimising takes several times as long. CFLAGS is for zstd-ruby's own build.
  QUICK_BUILD = {"RRTRACE_CFLAGS" => "-O0 -g0 -DZSTD_NO_INLINE",
                 "MAKEFLAGS" => "#{MAKEFLAGS} CFLAGS=-fPIC\\ -DZSTD_NO_INLINE\\ -DZSTD_STATIC_LINKING_ONLY"}.freeze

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
    write("my app/vendor/cache/#{ZSTD_GEM.file_name}", File.binread(ZSTD_GEM.cache_file))
    @place = {chdir: path("my app"), env: {"BUNDLE_PATH" => "vendor/bundle", "BUNDLE_GLOBAL_GEM_CACHE" => "true", "HOME" => dir, **QUICK_BUILD}}
  end

  def test_recording_reports_and_exports_work
    succeed(run_there(*without(GRAPHICS + ZSTD_TO_BUILD), "bundle", "install"))
    rrtrace = [*without(GRAPHICS + ZSTD_TO_RUN), "bundle", "exec", "rrtrace"]
    assert_main_job(path("my app"), *rrtrace)
    assert_says_what_is_missing(rrtrace)
    assert_shows_the_window_in_a_browser(rrtrace)
    assert_traces_travel(rrtrace)
    assert_runs_beside_zstd_ruby
    assert_works_from_bundlers_cache
  end

  private

  def assert_says_what_is_missing(rrtrace)
    doctor = succeed(run_there(*rrtrace, "doctor")).out
    assert_match(/yes +recording.*yes +exports.*no +the window/m, doctor)
    assert_match(/apt-get install .*libglfw3-dev.*\n +bundle pristine rrtrace\n/m, doctor)

    view = run_there(*rrtrace, "view", "script.rrtrace", "--screenshot", "t.png")
    assert_equal [1, 1], [view.code, view.err.lines.size]
    assert_match(/only --renderer browser was built/, view.err)
    assert_match(/Examples:/, succeed(run_there(*rrtrace, "view", "--help")).out)
    assert_match(/libsdl2-dev.*recording to .*\.rrtrace/, succeed(run_there("env", "DISPLAY=:4095", *rrtrace, "--renderer", "sdl", "my script.rb")).err)
  end

  def assert_shows_the_window_in_a_browser(rrtrace)
    view = launch(*rrtrace, "view", "script.rrtrace", **@place)
    address = wait_until("the address") { view.err[%r{http://\S+(?=\n)}] }
    assert_includes Net::HTTP.get(URI(address)), "<canvas>"
  end

  # Between the server's zstd, from source, and this machine's.
  def assert_traces_travel(server)
    succeed(run_there(RUBY, EXE, "-o", "here.rrtrace", "my script.rb"))
    %w[here.rrtrace script.rrtrace].each do |trace|
      assert_includes File.binread(path("my app/#{trace}")), [0xfd2fb528].pack("V"), "#{trace} has no zstd frame"
      there = succeed(run_there(*server, "dump", trace)).out
      assert_equal 1973, there.scan('"name":"Object#fib"').size
      assert_equal succeed(run_there(CORE, "dump", trace)).out, there
    end
  end

  # Bundler copies what the first application built, so the second has no need of make.
  def assert_works_from_bundlers_cache
    app = path("second app")
    FileUtils.cp_r(path("my app"), app)
    FileUtils.rm_r([Dir["#{app}/vendor/bundle/ruby/*/bundler"].fetch(0), *Dir["#{app}/*.rrtrace"]]) # all but zstd-ruby
    @place = {chdir: app, env: @place[:env].merge("MAKE" => "false")}
    succeed(run_there("bundle", "install"))
    assert_main_job(app, "bundle", "exec", "rrtrace")
  end

  def assert_runs_beside_zstd_ruby
    assert_zstd_is_hidden(Dir[path("my app/vendor/**/native/*/rrtrace.so")].fetch(0))
    write("my app/both.rb", <<~RUBY)
      require "rrtrace"
      p defined?(Zstd)
      require "zstd-ruby"
      Rrtrace.start(mode: :flight)
      p 100.times.map { Zstd.decompress(Zstd.compress("a" * 500)).size }.uniq
      Rrtrace.save("both.rrtrace")
    RUBY
    assert_equal "nil\n[500]\n", succeed(run_there("bundle", "exec", "ruby", "both.rb")).out
    assert_equal 100, read("my app/both.rrtrace").stats("Zstd.compress")["calls"]
  end
end

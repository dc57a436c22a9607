# frozen_string_literal: true

require "fileutils"
require "json"
require "rbconfig"
require "tmpdir"
require_relative "trace"

# Runs real programs in a folder of the test's own. RRTRACE_TEST_RUBY picks the Ruby that they run on, and
# RRTRACE_TEST_YJIT=1 turns its YJIT on.
class TestCase < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  LIB = File.join(ROOT, "lib")
  EXE = File.join(ROOT, "exe/rrtrace")
  CORE = File.join(ROOT, "libexec/rrtrace-core")
  RUBY = ENV.fetch("RRTRACE_TEST_RUBY", RbConfig.ruby)
  SETTLE = File.join(__dir__, "settle").dump
  TIMEOUT = 120

  # Programs start as a user's would: outside this project's bundle, and with no display.
  BASE_ENV = (defined?(Bundler) ? Bundler.unbundled_env : ENV.to_h)
    .except("DISPLAY", "WAYLAND_DISPLAY", "RUBYOPT", "RUBYLIB")
    .merge("RUBY_YJIT_ENABLE" => ENV["RRTRACE_TEST_YJIT"], "PATH" => "#{File.dirname(RUBY)}:#{ENV["PATH"]}")
    .compact.freeze

  # Pass this as `env:` for programs that need the Gemfile's gems.
  BUNDLE = {"BUNDLE_GEMFILE" => File.join(ROOT, "Gemfile"), "RUBYOPT" => "-rbundler/setup"}.freeze

  # Work for a program to be sampled. It is bounded by the processor's time, so that a busy machine takes no samples away.
  SPIN = <<~RUBY
    def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
    def spin(seconds, ending = cpu + seconds) = (i = 0; i += 1 until i % 20_000 == 0 && cpu > ending)
  RUBY

  Result = Struct.new(:out, :err, :status) do
    def code = status.exitstatus
  end

  # A program in the background, in a process group of its own.
  Running = Struct.new(:pid, :out_path, :err_path, :waiter) do
    def out = File.read(out_path)

    def err = File.read(err_path)

    def finish(timeout = TIMEOUT)
      raise "still running after #{timeout} s:\n#{out}#{err}" unless waiter.join(timeout)
      Result.new(out, err, waiter.value)
    end
  end

  def self.ruby_version
    @@ruby_version ||= Gem::Version.new(IO.popen([BASE_ENV, RUBY, "-e", "print RUBY_VERSION", {unsetenv_others: true}], &:read))
  end

  def self.musl? = File.binread(RUBY).include?("/ld-musl-")

  # Trace rows and strace both give the kernel's names, and each libc picks its own calls.
  def open_call = self.class.musl? ? "open" : "openat"

  def ruby_from?(version) = self.class.ruby_version >= Gem::Version.new(version)

  def dir = @dir ||= File.realpath(Dir.mktmpdir("rrtrace-test"))

  def path(name) = File.join(dir, name)

  def write(name, content)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.binwrite(path(name), content)
    path(name)
  end

  def after_teardown
    @running&.each do |program|
      Process.kill(:KILL, -program.pid)
    rescue Errno::ESRCH, Errno::EPERM
      next
    end
    FileUtils.remove_entry(@dir) if @dir
    FileUtils.remove_entry(@streams) if @streams
    super
  end

  # `options` are Process.spawn's. A stream that they send elsewhere reads as empty.
  def launch(*command, env: {}, stdin: "", **options)
    @streams ||= Dir.mktmpdir("rrtrace-streams")
    input, out, err = %w[in out err].map { |stream| File.join(@streams, "#{(@running ||= []).size}.#{stream}") }
    {input => stdin, out => "", err => ""}.each { |file, content| File.binwrite(file, content) }
    pid = Process.spawn(BASE_ENV.merge(env), *command, in: input, out: out, err: err, chdir: dir, pgroup: true, unsetenv_others: true, **options)
    Running.new(pid, out, err, Process.detach(pid)).tap { |program| @running << program }
  end

  def execute(...) = launch(...).finish

  # Runs Ruby with the gem on its load path.
  def ruby(*arguments, **options) = execute(RUBY, "-I", LIB, *arguments, **options)

  def rrtrace(*arguments, **options) = execute(RUBY, EXE, *arguments, **options)

  def succeed(result)
    assert result.status.success?, "#{result.status}\n#{result.out}#{result.err}"
    result
  end

  # Traces a program that must succeed, from the command line.
  def trace(source, *flags, **options)
    write("program.rb", source)
    read("t.rrtrace", succeed(rrtrace("-o", "t.rrtrace", *flags, "program.rb", **options)))
  end

  # Runs a program that uses the API and must succeed.
  def api(source, **options) = succeed(ruby("-rrrtrace", write("program.rb", source), **options))

  def read(name, result = nil)
    Trace.new(path(name), result) { |*arguments| succeed(execute(CORE, *arguments)).out }
  end

  # Records until a trace has the durations that its program was written to give, which the block judges. A busy
  # machine can pause any call for any time. Assertions come afterwards, so none of them gets a second try.
  def undisturbed(record)
    wait_until("a run that the machine did not disturb", timeout: TIMEOUT) { record.call.then { |trace| trace if yield trace } }
  end

  def wait_until(what, timeout: 30)
    deadline = Process.clock_gettime(Process::CLOCK_MONOTONIC) + timeout
    until (value = yield)
      flunk "gave up waiting for #{what}" if Process.clock_gettime(Process::CLOCK_MONOTONIC) > deadline
      sleep 0.02
    end
    value
  end
end

# frozen_string_literal: true

require_relative "../install/installing"

# What macOS and other systems use in place of Linux's own calls, built and run on Linux.
class PortableTest < TestCase
  include Installing

  def build(source, part, *make_arguments)
    folder = File.join(source, "ext", part)
    # With no pkg-config the native window is left out: it has no portable variant.
    @place = {chdir: folder, env: {"RRTRACE_CFLAGS" => "-DRR_PORTABLE -O0 -g0 -Werror", "MAKEFLAGS" => MAKEFLAGS, "PKG_CONFIG" => "false"}}
    succeed(run_there(RUBY, "extconf.rb"))
    succeed(run_there("make", "install", *make_arguments))
  end

  def test_a_program_is_traced_through_the_portable_fallbacks
    source = copy_sources("source")
    build(source, "rrtrace", "sitearchdir=#{source}/lib")
    build(source, "programs", "sitearchdir=#{source}/lib")
    rrtrace = [RUBY, File.join(source, "exe/rrtrace")]
    @place = {chdir: dir}
    assert_main_job(dir, *rrtrace)
    assert_match(/timed by the system's clock/, succeed(run_there(*rrtrace, "doctor")).out)

    write("forks.rb", <<~RUBY)
      def work = 1
      2.times { fork { work && Process.kill(:KILL, Process.pid) } }
      puts Process.waitall.size, File.read("/proc/self/maps")[%r{/dev/shm/|memfd}], ENV["RRTRACE_COLLECTOR"]
    RUBY
    children, memory, socket = succeed(run_there(*rrtrace, "-o", "t.rrtrace", "--", "ruby", "forks.rb")).out.split
    assert_equal ["2", "/dev/shm/", "/"], [children, memory, socket[0]]
    assert_equal 2, read("t.rrtrace").named("Object#work").map { |call| call["pid"] }.uniq.size
    wait_until("the collector to remove its socket") { !File.exist?(File.dirname(socket)) }
  end

  %w[rrtrace programs].each do |part|
    define_method(:"test_visual_studio_is_told_plainly_by_the_build_of_#{part}") do
      write("windows.rb", "Object.send(:remove_const, :RUBY_PLATFORM)\nRUBY_PLATFORM = 'x64-mswin64_140'\n")
      result = execute(RUBY, "-r./windows", File.join(ROOT, "ext", part, "extconf.rb"))
      assert_equal [1, "On Windows, rrtrace needs a Ruby that was built with MinGW, such as RubyInstaller's.\n"], [result.code, result.err.lines.first]
      refute File.exist?(path("Makefile"))
    end
  end
end

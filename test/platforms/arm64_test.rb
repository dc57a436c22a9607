# frozen_string_literal: true

require_relative "../install/installing"
require_relative "../../ext/zstd_library"

# Debian's Ruby for arm64 under qemu-user, with the extension and the recorder cross-compiled for it.
class Arm64Test < TestCase
  include Installing

  SYSTEM = File.join(Dir.home, ".cache/rrtrace/arm64")
  QEMU = ["qemu-aarch64", "-L", SYSTEM].freeze

  def build(series)
    headers = Dir["#{SYSTEM}/usr/include/{,*/}ruby-*"].flat_map { |folder| ["-isystem", folder] }
    compiler = ["aarch64-linux-gnu-gcc", *BuildSettings.flags, "-O0", "-g0", "-Werror", "-fPIC", *headers].shelljoin
    parts = [BuildSettings.core_sources, BuildSettings.sources("core/cli/*.c"), BuildSettings.sources("ext/rrtrace/**/*.c")]
    core, commands, extension = parts.map { |sources| sources.map { |source| BuildSettings.object(source) }.join(" ") }
    libraries = ["-L#{SYSTEM}/usr/lib/aarch64-linux-gnu", *ZstdLibrary::System.new.libraries, *BuildSettings.libraries].shelljoin
    File.symlink(ROOT, path("root"))
    write("Makefile", <<~MAKE)
      all: #{core} #{commands} #{extension}
      \tmkdir -p lib/rrtrace/native/#{series}
      \t#{compiler} -shared -o lib/rrtrace/native/#{series}/rrtrace.so #{core} #{extension} #{libraries}
      \t#{compiler} -o arm64-core #{core} #{commands} #{libraries}
      #{Dir.chdir(dir) { BuildSettings.object_rules(parts.flatten, "#{compiler} -Iroot/ext/rrtrace") }}
    MAKE
    succeed(run_there("make", MAKEFLAGS))
  end

  def setup
    @place = {chdir: dir}
    @ruby = [*QEMU, "#{SYSTEM}/usr/bin/ruby", "--disable-gems"]
    FileUtils.cp_r(LIB, dir)
    FileUtils.rm_rf(path("lib/rrtrace/native"))
    build(succeed(execute(*@ruby, "-e", 'print RUBY_VERSION[/\d+\.\d+/]')).out)
    File.chmod(0o755, write("libexec/rrtrace-core", "#!/bin/sh\nexec #{[*QEMU, path("arm64-core")].shelljoin} \"$@\"\n"))
  end

  def test_a_program_is_traced_and_its_file_opens_on_this_machine
    write("program.rb", <<~RUBY)
      Rrtrace.start(output: "t.rrtrace")
      #{PROGRAM}
      before = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
      sleep 0.05
      warn Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - before
      Thread.new { File.read("program.rb") }.join
      Process.wait(fork { GC.start })
    RUBY
    result = succeed(execute(*@ruby, "-Ilib", "-rrrtrace", "program.rb"))
    trace = read("t.rrtrace")
    assert_equal ["610\n", 1973, 0], [result.out, trace.stats("Object#fib")["calls"], trace.report["dropped"]]
    assert_includes 49e6..(Integer(result.err) * 1.02), trace.stats("Kernel#sleep")["total_ns"]
    assert_includes trace.named("openat").map { |call| call["path"] }, "program.rb"
    assert_equal 2, trace.rows.map { |row| row["pid"] }.uniq.size
    refute_empty trace.of("gc")
    assert_equal trace.report, JSON.parse(succeed(execute(path("libexec/rrtrace-core"), "report", "t.rrtrace", "--json")).out)
  end
end

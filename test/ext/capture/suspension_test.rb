# frozen_string_literal: true

require_relative "../../test_helper"

# The program stops its collector, as a suspension would, and then takes the time away from CLOCK_MONOTONIC.
class SuspensionTest < TestCase
  PROGRAM = <<~RUBY
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    def work = now.then { |began| nil until now - began > 0.02 }
    def timed = now.then { |began| work; puts now - began }
    def suspend(collector)
      Process.kill(:STOP, collector) if collector
      began = Time.now
      sleep 0.4
      File.binwrite(ENV["SUSPENDED"], [((Time.now - began) * 1e9).to_i].pack("q"), 0)
      Process.kill(:CONT, collector) if collector
    end
    def holds_trace?(link)
      File.readlink(link) == File.expand_path("t.rrtrace")
    rescue SystemCallError
      false
    end
    def collector = Dir["/proc/[0-9]*/fd/*"].find { |link| holds_trace?(link) }[/\\d+/].to_i
  RUBY

  def setup = succeed(execute("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "#{__dir__}/suspension.c", "-o", "suspension.so", "-ldl"))

  def assert_true_durations(steps)
    write("suspended", "\0" * 8)
    result = api(PROGRAM + steps, env: {"LD_PRELOAD" => path("suspension.so"), "SUSPENDED" => path("suspended")})
    durations = read("t.rrtrace").named("Object#work").map { |call| call["duration_ns"] / 1e9 }
    assert_equal result.out.lines.size, durations.size
    durations.zip(result.out.lines) { |traced, timed| assert_includes 0.0198..(Float(timed) * 1.01), traced }
  end

  def test_a_flight_save
    assert_true_durations(<<~RUBY)
      Rrtrace.start(mode: :flight, events: [:calls])
      timed; suspend(nil); timed
      Rrtrace.save("t.rrtrace")
    RUBY
  end

  def test_a_stream
    assert_true_durations(<<~RUBY)
      Rrtrace.trace(output: "t.rrtrace", events: [:calls]) { pid = collector; timed; suspend(pid); timed; timed }
    RUBY
  end

  def test_a_collector_that_attaches_afterwards
    assert_true_durations(<<~RUBY)
      Rrtrace.start(mode: :flight, events: [:calls])
      suspend(nil)
      follower = Rrtrace::Collector.launch(Rrtrace::Options.new(output: "t.rrtrace"))
      Rrtrace::Native.share(follower.address)
      timed
      Rrtrace::Native.unshare
      follower.release
      File.open("t.rrtrace") { |file| file.flock(File::LOCK_EX) }
    RUBY
  end
end

# frozen_string_literal: true

require_relative "../../test_helper"

# While a start or a stop waits for the collector, the program's other threads run and can interrupt it.
class WaitsTest < TestCase
  HELPERS = <<~RUBY
    def work = nil
    def descriptors = Dir.children("/proc/self/fd").size
    def rings = File.read("/proc/self/maps").scan("memfd:rrtrace").size
    def once_waiting(method)
      Thread.new do
        Thread.pass until Thread.main.stop? && Thread.main.backtrace_locations(0, 1).first.base_label == method
        yield
      end
    end
    def with_collector(path)
      real = Rrtrace::Programs.send(:remove_const, :CORE)
      Rrtrace::Programs.const_set(:CORE, File.expand_path(path))
      yield
    ensure
      Rrtrace::Programs.send(:remove_const, :CORE)
      Rrtrace::Programs.const_set(:CORE, real)
    end
    def with_stopped_collector
      pid = Integer(File.read("collector.pid"))
      Process.kill(:STOP, pid)
      sleep 0.001 until File.read("/proc/\#{pid}/status").match?(/^State:\\sT/)
      yield
    ensure
      Process.kill(:CONT, pid)
    end
    trap(:INT, "DEFAULT")
  RUBY

  WAITS = {
    the_lock: ["launch", "File.open('t.rrtrace', 'w') { |file| file.flock(File::LOCK_EX); Rrtrace.start(output: 't.rrtrace') }"],
    the_launch: ["launch", "with_collector('./late') { Rrtrace.start(output: 't.rrtrace') }"],
    the_stop: ["stop", "with_collector('./known') { Rrtrace.start(output: 't.rrtrace') }; work; with_stopped_collector { Rrtrace.stop }"]
  }.freeze

  def setup
    {"late" => "until [ -e go ] || [ ! -d #{dir} ]; do sleep 0.02; done", "known" => "echo $$ > collector.pid"}.each do |name, first|
      File.chmod(0o755, write(name, "#!/bin/sh\n#{first}\nexec '#{CORE}' \"$@\"\n"))
    end
  end

  WAITS.each do |wait, (method, waiting)|
    {thread_raise: "Thread.main.raise(Interrupt)", ctrl_c: "Process.kill(:INT, $$)"}.each do |name, interruption|
      define_method(:"test_#{name}_ends_the_wait_for_#{wait}") do
        result = api(<<~RUBY)
          #{HELPERS}
          before = descriptors
          other = once_waiting("#{method}") { #{interruption} }
          begin
            #{waiting}
          rescue Interrupt
            other.join
            p [Rrtrace.started?, descriptors - before, rings]
          end
          File.write("go", "")
          Rrtrace.trace(output: "next.rrtrace") { work }
        RUBY
        assert_equal ["[false, 0, 0]\n", 1], [result.out, read("next.rrtrace").named("Object#work").size]
        next unless wait == :the_stop

        assert_match(/the stop was interrupted/, result.err)
        assert_equal 1, read("t.rrtrace").named("Object#work").size
      end
    end
  end

  def test_another_thread_traces_while_a_stop_waits
    api(<<~RUBY)
      #{HELPERS}
      with_collector("./known") { Rrtrace.start(output: "t.rrtrace") }
      work
      other = once_waiting("stop") do
        Rrtrace.start(output: "next.rrtrace")
        work
        Process.kill(:CONT, Integer(File.read("collector.pid")))
      end
      with_stopped_collector { Rrtrace.stop }
      other.join
      work
      Rrtrace.stop
    RUBY
    assert_equal [1, 2], %w[t next].map { |name| read("#{name}.rrtrace").named("Object#work").size }
  end

  def test_another_thread_stops_a_trace_that_is_still_starting
    result = api(<<~RUBY)
      #{HELPERS}
      once_waiting("launch") { Rrtrace.stop; File.write("go", "") }
      p [with_collector("./late") { Rrtrace.start(output: "t.rrtrace") }, Rrtrace.started?, rings]
    RUBY
    assert_equal "[false, false, 0]\n", result.out
  end
end

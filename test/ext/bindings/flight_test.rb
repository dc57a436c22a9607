# frozen_string_literal: true

require_relative "../../test_helper"

class FlightTest < TestCase
  def test_a_save_starts_at_this_fibers_reset_and_holds_all_threads
    api(<<~RUBY)
      def early = nil
      def mine = nil
      def theirs = nil
      def parked(gate) = gate.pop
      def serve(gate)
        Rrtrace.reset
        mine
        Thread.new { Rrtrace.reset; theirs; Rrtrace.save("theirs.rrtrace") }.join
        Fiber.new { Rrtrace.reset }.resume
        Rrtrace.save("mine.rrtrace")
      end
      Rrtrace.start(mode: :flight)
      abort "a second process" unless Dir["/proc/self/task/*/children"].all? { |file| File.read(file).empty? }
      gate = Queue.new
      waiter = Thread.new { Thread.current.name = "waiter"; parked(gate) }
      Thread.pass until waiter.stop?
      5000.times { early }
      serve(gate)
      Rrtrace.save("whole.rrtrace", whole: true)
    RUBY
    mine = read("mine.rrtrace")
    assert_equal ["Object#mine\n", "Object#parked\n", "Object#theirs\n"], mine.trees.sort
    assert_equal [[true, true, 0]], mine.named("Object#parked").map { |row| row.values_at("clipped", "open", "start_ns") }
    assert_includes mine.of("thread").map { |row| row["thread_name"] }, "waiter"
    assert_equal [0, 0o600], [mine.report["dropped"], File.stat(mine.file).mode & 0o777]
    assert_equal ["Object#parked\n", "Object#serve\n", "Object#theirs\n"], read("theirs.rrtrace").trees.sort
    assert_equal 5000, read("whole.rrtrace").stats("Object#early")["calls"]
    assert_empty Dir.children(dir).grep(/tmp\z/)
  end

  def test_a_wrapped_buffer_gives_true_names_and_nesting_and_says_so
    api(<<~RUBY)
      def leaf = nil
      def middle = (leaf; leaf)
      def outer = 50_000.times { middle }
      def request = outer
      def after = nil
      Rrtrace.start(mode: :flight, buffer: 256 << 10)
      request
      after
      Rrtrace.save("t.rrtrace")
    RUBY
    trace = read("t.rrtrace")
    assert_match(/\AObject#request\n  Object#outer\n(    Object#middle\n(      Object#leaf\n){0,2}){1000,}Object#after\n\z/, trace.trees.join)
    assert trace.named("Object#request").first["clipped"]
    assert_equal ["the buffer wrapped"], trace.of("gap").map { |row| row["name"] }
    assert_operator trace.report["events"] + trace.report["dropped"], :>=, 300_000
  end

  def test_a_stopped_collector_costs_the_recorder_nothing_and_counts_what_it_missed
    api(<<~RUBY)
      def step = nil
      def newest = nil
      def holds_trace?(link) = (File.readlink(link) == File.expand_path("live.rrtrace") rescue false)
      Rrtrace.start(mode: :flight, buffer: 256 << 10)
      follower = Rrtrace::Collector.launch(Rrtrace::Options.new(output: "live.rrtrace"))
      pid = Dir["/proc/[0-9]*/fd/*"].find { |link| holds_trace?(link) }[/\\d+/].to_i
      Process.kill(:STOP, pid)
      Rrtrace::Native.share(follower.address)
      20_000.times { Rrtrace.span("busy") { step } }
      newest
      Rrtrace.save("t.rrtrace")
      Rrtrace::Native.unshare
      Rrtrace.stop
      Process.kill(:CONT, pid)
      follower.release
      File.open("live.rrtrace") { |file| file.flock(File::LOCK_EX) }
    RUBY
    saved, live = read("t.rrtrace"), read("live.rrtrace")
    assert_equal [[1, []]] * 2, [saved, live].map { |trace| [trace.named("Object#newest").size, trace.of("stall")] }
    assert_equal ["the collector fell behind"], live.of("gap").map { |row| row["name"] }
    assert_operator live.report["events"] + live.report["dropped"], :>=, 80_000
  end

  def test_each_process_saves_its_own_output_and_a_signal_handler_may_save
    result = api(<<~RUBY)
      def parent = nil
      def child = nil
      Rrtrace.start(mode: :flight, output: "t.rrtrace")
      parent
      trap(:USR1) { Rrtrace.save("signal.rrtrace") }
      Process.kill(:USR1, Process.pid)
      sleep 0.01 until File.exist?("signal.rrtrace")
      print Process.wait(fork { child })
    RUBY
    assert_equal [["Object#parent\n"], ["Object#parent\n"], ["Object#child\n"]], ["t", "signal", "t.#{result.out}"].map { |name| read("#{name}.rrtrace").trees }
  end

  def test_another_threads_old_open_calls_are_shown_or_said_to_be_missing
    api(<<~RUBY)
      def step = nil
      def refresh(gate) = (100_000.times { step }; gate.pop)
      Rrtrace.start(mode: :flight, events: [:calls])
      holder = Thread.new { refresh(Queue.new) }
      Thread.pass until holder.stop?
      Rrtrace.reset
      Rrtrace.save("near.rrtrace")
      600_000.times { step }
      Rrtrace.reset
      Rrtrace.save("far.rrtrace")
    RUBY
    assert_equal [["Object#refresh\n"], []], read("near.rrtrace").then { |trace| [trace.trees, trace.notes] }
    assert_match(/began long before this trace/, read("far.rrtrace").notes.join)
  end

  def test_capture_saves_only_slow_blocks_also_in_forked_workers
    result = api(<<~RUBY)
      def handle(seconds) = (sleep seconds; :value)
      p Rrtrace.capture(slower_than: 60, dir: "traces") { handle(0) }
      Process.wait(worker = fork do
        Rrtrace.capture(slower_than: 0.01, dir: "traces", name: "../api call") { handle(0.02); raise "failed" } rescue p $!.message
      end)
      p worker, Rrtrace.capture(slower_than: 0, dir: "program.rb/no") { :unharmed }
    RUBY
    value, message, worker, unharmed = result.out.lines(chomp: true)
    assert_equal [":value", '"failed"', ":unharmed"], [value, message, unharmed]
    assert_match(/\Arrtrace: cannot save .*Not a directory\n\z/, result.err)
    files = Dir.children(path("traces"))
    assert_match(/\A_api_call-[\w-]+\.rrtrace\z/, files.join(" "))
    assert_equal [[worker.to_i, 1]], read("traces/#{files.first}").named("Object#handle").map { |row| row.values_at("pid", "depth") }
  end
end

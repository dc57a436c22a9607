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
    refute trace.named("Object#request").first["clipped"]
    assert_match(/\AThe buffer wrapped, so this trace is complete only from [\d.]+ .?s on/, trace.notes.last)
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

  def test_another_threads_open_calls_are_shown_however_old
    api(<<~RUBY)
      def step = nil
      def refresh(gate) = (100_000.times { step }; gate.pop)
      Rrtrace.start(mode: :flight, events: [:calls], buffer: 8 << 20)
      holder = Thread.new { refresh(Queue.new) }
      Thread.pass until holder.stop?
      Rrtrace.reset
      Rrtrace.save("near.rrtrace")
      600_000.times { step }
      Rrtrace.reset
      Rrtrace.save("far.rrtrace")
    RUBY
    %w[near far].each { |name| assert_equal [["Object#refresh\n"], []], read("#{name}.rrtrace").then { |trace| [trace.trees, trace.notes] } }
  end

  def test_a_slow_request_beside_busy_threads_keeps_its_length_and_its_wait
    result = api(<<~RUBY)
      def step = nil
      def wait(gate) = gate.read(1)
      def request(gate) = (wait(gate); step)
      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
      Rrtrace.start(mode: :flight, buffer: 2 << 20)
      gate, opener = IO.pipe
      main = Thread.current
      Thread.new do
        Thread.pass until main.stop?
        began = now
        Array.new(2) { Thread.new { 200_000.times { step } } }.each(&:join)
        print now - began
        opener.write(".")
      end
      Rrtrace.capture(slower_than: 0, dir: ".", name: "slow") do
        Rrtrace.span("GET /", id: 7) { request(gate); Thread.new { 100_000.times { step } }.join }
      end
    RUBY
    trace = read(Dir.children(dir).grep(/\Aslow/).first)
    span, wait = ["GET /", "Object#wait"].map { |name| trace.matching(name).first }
    assert_equal [{"id" => 7}, nil, nil], [span["args"], span["clipped"], wait["clipped"]]
    assert_operator wait["duration_ns"], :>=, Integer(result.out) * 0.99
    assert_operator wait["start_ns"] + wait["duration_ns"], :<, trace.matching("the buffer wrapped").first["start_ns"]
  end

  def test_a_span_outlives_system_calls_that_fill_the_ring_with_no_ruby_in_between
    FileUtils.mkdir_p(Array.new(1500) { |number| path("tree/#{number}") })
    api(<<~RUBY)
      Rrtrace.start(mode: :flight, buffer: 128 << 10, events: [:syscalls])
      Rrtrace.span("request") { Dir.glob("tree/**/*") }
      Rrtrace.save("t.rrtrace")
    RUBY
    trace = read("t.rrtrace")
    assert_equal [[nil, nil]], trace.named("request").map { |row| row.values_at("clipped", "cut") }
    assert_equal ["The buffer wrapped"], trace.notes.map { |note| note[/[^,]+/] }
  end

  def test_a_save_holds_nothing_of_fibers_and_threads_that_had_ended
    api(<<~RUBY)
      def step = nil
      def parked = Fiber.yield
      def save(name) = (Rrtrace.reset; 5.times { step }; Rrtrace.save(name))
      Rrtrace.start(mode: :flight)
      save("before.rrtrace")
      Thread.new { 20_000.times { |number| Fiber.new { number.even? ? step : parked }.resume; GC.start if number % 4000 == 0 } }.join
      50.times { Thread.new { step }.join }
      2000.times { Fiber.new { parked }.resume }
      GC.start
      save("after.rrtrace")
    RUBY
    after = read("after.rrtrace")
    # The GC takes whatever looks like a pointer on the machine's stack for one.
    assert_operator after.named("Object#parked").size, :<=, 3
    assert_operator after.of("thread").size, :<=, 2
    assert_operator File.size(after.file), :<, File.size(path("before.rrtrace")) + 400
  end

  def test_saves_in_the_background_are_unseen_and_finished_at_stop_and_at_exit
    result = api(<<~RUBY)
      def step = nil
      def save(name) = Rrtrace::Flight.save(name, from: nil, wait: false)
      Rrtrace.start(mode: :flight)
      100_000.times { step }
      save("stop.rrtrace")
      save("program.rb/no.rrtrace")
      Dir.chdir("/") { p Thread.list.size }
      Process.wait(fork { step; save("child.rrtrace") })
      save("later.rrtrace")
      Rrtrace.stop
      p Dir.children(".").sort
      Rrtrace.start(mode: :flight)
      step
      save("exit.rrtrace")
    RUBY
    assert_equal ["1", %w[child.rrtrace later.rrtrace program.rb stop.rrtrace].inspect], result.out.lines(chomp: true)
    assert_match(/\Arrtrace: cannot save \S+no.rrtrace: Not a directory\n\z/, result.err)
    assert_equal [100_000, 1, 1], %w[stop child exit].map { |name| read("#{name}.rrtrace").stats("Object#step")["calls"] }
    assert_equal 1, read("later.rrtrace").matching("start").size
  end

  def test_a_child_that_ends_with_exit_bang_finishes_its_own_saves_and_not_its_parents
    result = api(<<~RUBY)
      def step = nil
      def save(name) = (100_000.times { step }; Rrtrace::Flight.save(name, from: nil, wait: false))
      Rrtrace.start(mode: :flight, events: %i[calls syscalls])
      save("parent.rrtrace")
      Process.wait(fork { save("child.rrtrace"); exit!(7) })
      p $?.exitstatus, system("./missing")
    RUBY
    assert_equal ["7\nnil\n", %w[child.rrtrace parent.rrtrace program.rb]], [result.out, Dir.children(dir).sort]
    assert_equal [100_000] * 2, %w[parent child].map { |name| read("#{name}.rrtrace").stats("Object#step")["calls"] }
  end

  def test_a_wait_that_began_before_the_period_is_sampled_only_from_its_start
    api(<<~RUBY)
      require #{SETTLE}
      Rrtrace.start(mode: :flight, events: %i[samples threads])
      Thread.new { Queue.new.pop }
      Settle.wait
      sleep 0.1
      Rrtrace.reset
      sleep 0.02
      Rrtrace.save("t.rrtrace")
    RUBY
    samples = read("t.rrtrace").of("sample")
    refute_empty samples
    assert_empty samples.select { |row| row["weight_ns"] > row["start_ns"] }
  end

  def test_the_queue_of_saves_is_bounded
    result = api(<<~RUBY)
      Rrtrace.start(mode: :flight)
      # The first save fails, and is held up in saying so by a pipe that is full.
      reader, writer = IO.pipe
      nil until writer.write_nonblock("." * 4096, exception: false) == :wait_writable
      require "io/nonblock"
      writer.nonblock = false
      $stderr.reopen(writer)
      names = ["program.rb/no", *1..20].map { |name| Rrtrace::Flight.save("\#{name}.rrtrace", from: nil, wait: false) rescue $!.message }
      reader.readpartial(1 << 20)
      puts names.last
    RUBY
    assert_equal ["cannot save 20.rrtrace: 16 saves are waiting already\n", 15], [result.out, Dir.glob("*.rrtrace", base: dir).size]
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

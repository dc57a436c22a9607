# frozen_string_literal: true

require_relative "../../test_helper"

class LocksTest < TestCase
  # `contend` runs its block while a thread called "holder" has the lock, until the block waits for it.
  CONTEND = <<~RUBY
    require "monitor"
    def hold(lock, waiter, held) = lock.synchronize { held << true; Thread.pass until $asking && waiter.stop?; $before_release&.call }
    def contend(lock)
      $asking = false
      holder = Thread.new(Thread.current, held = Queue.new) { |waiter| Thread.current.name = "holder"; hold(lock, waiter, held) }
      held.pop
      $asking = true
      yield
    ensure
      holder.join
    end
  RUBY

  def locked(source) = trace("#{source}\nBEGIN { #{CONTEND} }", "--events", "locks,threads")

  def test_a_wait_has_its_lock_its_line_and_its_holder_and_a_free_lock_has_nothing
    trace = locked(<<~RUBY)
      mutex, monitor = Mutex.new, Monitor.new
      200.times { mutex.synchronize { monitor.synchronize { monitor.enter; monitor.exit } }; mutex.lock.unlock }
      contend(mutex) { mutex.synchronize { Rrtrace.mark("inside") } }
      contend(mutex) { mutex.lock.unlock }
      contend(monitor) { monitor.mon_synchronize { Rrtrace.mark("inside") } }
      contend(monitor) { monitor.enter; monitor.exit }
      other = Mutex.new
      contend(other) { other.lock }
    RUBY
    waits = trace.of("lock")
    assert_equal %w[Mutex Mutex Monitor Monitor Mutex], waits.map { |row| row["name"] }
    assert_equal [0, 0, 2, 2, 4], waits.map { |row| waits.index { |first| first["lock"] == row["lock"] } }
    assert_equal [3, 4, 5, 6, 8], waits.map { |row| row["stack"].find { |frame| frame["path"]&.end_with?("program.rb") }["line"] }
    holders = trace.of("thread").select { |row| row["thread_name"] == "holder" }.map { |row| row["thread"] }.uniq
    assert_equal holders.map { |number| ["holder", number] }, waits.map { |row| row.values_at("held_by", "holder") }
    waits.each { |row| assert_includes row["holder_stack"].map { |frame| frame["name"] }, "Object#hold" }
    assert_equal({"Mutex" => 3, "Monitor" => 2}, trace.report["locks"].to_h { |row| row.values_at("name", "calls") })
    assert_equal [0, 0], trace.of("mark").map { |row| row["depth"] }
  end

  def test_the_program_behaves_as_it_does_untraced
    source = <<~RUBY
      def show = yield.then { |value| p value }
      def failure = begin; yield; rescue Exception => error; p error.class, error.message, error.backtrace.map { |line| line.sub(/^.*program/, "") }.first(4); end
      [Mutex.new, Monitor.new].each do |lock|
        show { contend(lock) { lock.synchronize { |*given| [given, caller(0, 3).map { |line| line.sub(/^.*program/, "") }] } } }
        show { contend(lock) { catch(:out) { lock.synchronize { throw :out, 1 } } } }
        failure { contend(lock) { lock.synchronize { raise "inside" } } }
        $before_release = -> { Thread.main.raise("interrupted"); Thread.pass while Thread.main.pending_interrupt? }
        failure { contend(lock) { lock.synchronize { puts "never" } } }
        $before_release = nil
        failure { lock.synchronize { lock.synchronize { raise "again" } } }
        failure { lock.synchronize }
        done = Queue.new
        trap(:USR1) { failure { lock.synchronize { puts "never" } }; done << true }
        Thread.new { lock.synchronize { Process.kill(:USR1, $$); sleep 0.001 while done.empty? } }.join
        show { lock.synchronize { :free } }
        show { lock.method(:synchronize).then { |method| [method.owner, method.arity, method.source_location] } }
      end
    RUBY
    trace = locked(source)
    assert_equal succeed(ruby("program.rb")).out, trace.result.out
    assert_operator trace.of("lock").size, :>=, 8
    assert_empty trace.of("lock").select { |row| row["cut"] }
  end

  def test_under_a_fiber_scheduler_the_wait_is_on_its_fiber
    trace = locked(<<~RUBY)
      class Scheduler
        def ready = @ready ||= []
        def fiber(&block) = Fiber.new(blocking: false, &block).tap(&:resume)
        def block(*) = Fiber.yield
        def unblock(_, fiber) = ready << fiber
        def kernel_sleep(*) = (ready << Fiber.current; Fiber.yield)
        def io_wait(*) = raise
        def fiber_interrupt(*) = raise
        def close = (ready.shift.resume while ready.any?)
      end
      lock = Mutex.new
      Thread.new do
        Thread.current.name = "reactor"
        Fiber.set_scheduler(Scheduler.new)
        3.times { |turn| Fiber.schedule { lock.synchronize { sleep 1; print turn } } }
      end.join
    RUBY
    assert_equal "012", trace.result.out
    assert_equal [%w[reactor reactor], 2], [trace.of("lock").map { |row| row["held_by"] }, trace.of("lock").uniq { |row| row["fiber"] }.size]
  end

  def test_a_trace_says_if_a_jit_was_on_before_locks_first_were
    jit = api(<<~RUBY).out == "true"
      print defined?(RubyVM::YJIT.enabled?) && RubyVM::YJIT.enabled?
      Rrtrace.trace(output: "first.rrtrace", events: "locks") {}
      RubyVM::YJIT.enable if defined?(RubyVM::YJIT.enable)
      Rrtrace.trace(output: "second.rrtrace", events: "locks") {}
    RUBY
    assert_equal [jit] * 2, %w[first second].map { |name| read("#{name}.rrtrace").of("note").any? { |row| row["code"] == "locks_after_jit" } }
  end

  def test_a_holder_that_has_not_run_since_the_start_keeps_one_number
    api(<<~RUBY)
      lock = Mutex.new
      holder = Thread.new { lock.synchronize { Thread.stop; Rrtrace.mark("woken") } }
      Thread.pass until holder.stop?
      Rrtrace.trace(output: "t.rrtrace", events: "locks") do
        waiter = Thread.new { lock.lock }
        Thread.pass until waiter.stop?
        holder.run
        waiter.join
      end
    RUBY
    trace = read("t.rrtrace")
    number = trace.of("mark").first["thread"]
    assert_equal [[number, "thread #{number}"]], trace.of("lock").map { |row| row.values_at("holder", "held_by") }
  end
end

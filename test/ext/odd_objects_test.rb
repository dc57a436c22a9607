# frozen_string_literal: true

require_relative "../test_helper"

# Threads, fibers, Ractors and classes that are dead, half made, frozen, or older than the extension.
class OddObjectsTest < TestCase
  EVENTS = "Rrtrace::Options::EVENTS - %i[blocks]"

  # `before` runs with no rrtrace loaded.
  def trace_after(before, during, events: EVENTS, **options)
    result = succeed(ruby(write("program.rb", <<~RUBY), **options))
      Warning[:experimental] = false
      require #{SETTLE}
      def work = nil
      #{before}
      require "rrtrace"
      Rrtrace.trace(output: "t.rrtrace", events: #{events}, allocation_interval: 1) do
        #{during}
      end
    RUBY
    read("t.rrtrace", result)
  end

  # A sample can have the same name.
  def calls_of(trace, name = "Object#work") = trace.of("call").select { |row| row["name"] == name }

  def workers(trace)
    names = trace.of("thread").to_h { |row| [row.values_at("pid", "thread"), row["thread_name"]] }
    calls_of(trace).map { |row| names[row.values_at("pid", "thread")] }
  end

  def test_a_thread_that_ended_before_the_load_is_named
    trace = trace_after("old = Thread.new {}.join", "old.name = 'late'; puts old.name; work")
    assert_equal ["late\n", ["main"]], [trace.result.out, workers(trace)]
  end

  def test_a_thread_that_ended_in_the_trace_takes_a_later_name
    assert_equal ["late"], workers(trace_after("", "Thread.new { work }.join.name = 'late'"))
  end

  def test_a_thread_that_was_half_made_at_the_load_is_named_and_started
    trace = trace_after(<<~BEFORE, "half.name = 'half'; maker.resume.join")
      class Paused < Thread
        def initialize = (Fiber.yield(self); super { work })
      end
      maker = Fiber.new { Paused.new }
      half = maker.resume
    BEFORE
    assert_equal ["half"], workers(trace)
  end

  def test_a_new_thread_at_a_dead_ones_address_has_its_own_number_and_name
    trace = trace_after(<<~BEFORE, "40.times { |n| Named.new(n.to_s).join; GC.start }")
      class Named < Thread
        def initialize(name) = (self.name = name; super() { work })
      end
    BEFORE
    assert_equal [*"0".."39"], workers(trace)
    assert_equal 40, calls_of(trace).uniq { |row| row["thread"] }.size
  end

  def test_old_threads_and_fibers_run_though_frozen_and_moved
    trace = trace_after(<<~BEFORE, "GC.compact; 3.times { gate << 1 }; old.each(&:join); fiber.resume")
      gate = Queue.new
      old = %w[a b c].map { |name| Thread.new { Thread.current.name = name; gate.pop; work } }
      fiber = Fiber.new { Fiber.yield; work }.tap(&:resume).freeze
      Settle.wait
      old.last.freeze
    BEFORE
    assert_equal 4, calls_of(trace).uniq { |row| row["thread"] }.size
    assert_empty %w[a b main] - workers(trace)
  end

  # From 3.3 on, Ruby itself crashes at naming one.
  def test_a_child_uses_the_threads_of_its_parent
    trace = trace_after("old = Thread.new { sleep }; Settle.wait; Process.wait(fork {})", <<~DURING)
      young = Thread.new { sleep }
      Process.wait(fork { [old, young].each { |thread| (RUBY_VERSION < "3.3") ? thread.name = "gone" : thread.join }; work })
      p $?.success?
    DURING
    assert_equal ["true\n", ["main"]], [trace.result.out, workers(trace)]
  end

  def test_the_extension_loads_beside_a_ractor
    trace = trace_after("other = Ractor.new { Ractor.receive; Rrtrace.mark('other'); 7 }", <<~DURING, events: "#{EVENTS} - %i[allocations]")
      Thread.new { Thread.current.name = "helper"; work }.join
      other.send(:go)
      p other.respond_to?(:take) ? other.take : other.value
    DURING
    assert_equal ["7\n", ["helper"], 1], [trace.result.out, workers(trace), trace.named("other").size]
    assert_match(/Calls in Ractors other than the main one/, trace.result.err)
  end

  def test_locks_whose_holder_is_older_than_the_load_and_dies
    trace = trace_after(<<~BEFORE, <<~DURING)
      require "monitor"
      locks = [Mutex.new, Monitor.new]
      holder = Thread.new { locks.first.lock; locks.last.synchronize { sleep } }
      Settle.wait
    BEFORE
      waiters = locks.map { |lock| Thread.new { lock.synchronize { work } } }
      Settle.wait
      Process.wait(fork { work })
      holder.kill.join
      waiters.each(&:join)
    DURING
    assert_equal [3, %w[Monitor Mutex]], [calls_of(trace).size, trace.of("lock").map { |row| row["name"] }.sort]
  end

  def test_tracing_starts_in_a_fiber_and_inside_a_tracepoint
    ["Fiber.new { %s }.resume", "TracePoint.new(:c_call) { %s }.enable { 1.itself }"].each do |place|
      start = format(place, "require 'rrtrace'; Rrtrace.start(output: 't.rrtrace', events: #{EVENTS})")
      succeed(ruby("-e", "def work = nil; #{start}; Thread.new { require 'etc'; work }.join; GC.start; sleep 0.01"))
      assert_equal 1, calls_of(read("t.rrtrace")).size, place
    end
  end

  def test_half_made_classes_and_exceptions
    trace = trace_after("half = Class.allocate; def half.act = raise(IOError.allocate)", <<~DURING)
      [half, Class.allocate.singleton_class, Fiber.allocate, NameError.allocate].each do |object|
        def object.other = Rrtrace.mark("seen", object: self)
        object.other
      end
      half.act rescue p $!.class
    DURING
    assert_equal ["IOError\n", 4, 1], [trace.result.out, trace.named("seen").size, calls_of(trace, "(anonymous class).act").size]
  end

  FROZEN_WRITES = <<~RUBY
    class Box
      attr_writer :size
      alias_method :resize, :size=
    end
    Pair = Struct.new(:left)
    def after = nil
    def attempt
      yield
    rescue FrozenError
      after
    end
    box = Box.new
    box.size = 0
    box.freeze
    attempt { box.size = 1 }
    attempt { box.send(:size=, 1) }
    attempt { box.resize(1) }
    attempt { Pair.new.freeze.left = 1 }
    attempt { {}.freeze.default = 1 }
  RUBY

  def test_a_writer_that_a_frozen_object_refuses_ends_there
    trace = trace(FROZEN_WRITES)
    assert_empty trace.calls.select { |row| row["cut"] || row["open"] }
    assert_equal [4, 1], [trace.named("Box#size=").size, trace.named("Hash#default=").size]
    assert_equal ["Object#attempt"] * 5, trace.named("Object#after").map { |row| trace.ancestors(row).first["name"] }
  end

  def test_a_refused_writer_that_is_a_target_ends_there
    writes = trace(FROZEN_WRITES, "--target", "Box#size=").named("Box#size=")
    assert_equal [[0, nil, nil]] * 4, writes.map { |row| row.values_at("depth", "cut", "open") }
  end

  SIZES = <<~'RUBY'
    require "objspace"
    sizes = (0..12).map do |count|
      assignments = Array.new(count) { |number| "@v#{number} = 1" }.join(";")
      ObjectSpace.memsize_of(Class.new { class_eval("def initialize; #{assignments}; end") }.new)
    end
    p sizes
  RUBY

  def test_objects_are_as_large_as_untraced
    untraced = succeed(ruby("-e", SIZES)).out
    ["Rrtrace.always_on(engine: :hooks)", "Rrtrace.start(output: 't.rrtrace', events: Rrtrace::Options::EVENTS)"].each do |start|
      assert_equal untraced, api("#{start}\n#{SIZES}").out, start
    end
  end
end

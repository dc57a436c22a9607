# frozen_string_literal: true

require_relative "../../test_helper"

class SamplesTest < TestCase
  def sampled(source, *flags, events: "samples", **options) = trace("#{source}\nBEGIN { #{SPIN} }", "--events", events, *flags, **options)

  def places(row) = row["stack"].map { |frame| [frame["name"], frame["line"]] }

  def under(trace, name) = trace.of("sample").select { |row| row["stack"].any? { |frame| frame["name"] == name } }

  def weight(rows) = rows.sum { |row| row["weight_ns"] } / 1e9

  def test_a_sample_has_the_whole_stack_with_lines
    trace = sampled(<<~RUBY)
      require "erb"
      class Shop
        define_method(:made) { ERB.new("text\\n<% spin(0.1) %>").tap { |page| page.filename = "views/shop/page.erb" }.result(binding) }

        def self.run
          catch(:done) do
            new.made
          end
        end
      end
      Shop.run
    RUBY
    sample = under(trace, "Object#spin").find { |row| row["name"] == "Object#spin" }
    assert_equal [["shop/page.erb", 2], ["Kernel#eval", nil]], places(sample)[1, 2]
    assert_equal ["ERB#result", "erb.rb"], [sample["stack"][3]["name"], File.basename(sample["stack"][3]["path"])]
    assert_equal [["Shop#made", 3], ["block in Shop.run", 7], ["Kernel#catch", nil], ["Shop.run", 6], ["<main>", 11]], places(sample).drop(4)
    assert_equal "program.rb", File.basename(sample["path"])
  end

  def test_a_long_c_call_has_its_frame_its_line_and_its_whole_time
    trace = sampled(<<~RUBY)
      def work(list)
        list.sort
        list.size
      end
      list = Array.new(400_000) { |n| n * 7919 % 400_009 }
      100.times { work([2, 1]) }
      Rrtrace.span("work") { 4.times { work(list) } }
    RUBY
    sorting = trace.of("sample").select { |row| places(row).first(2) == [["Array#sort", nil], ["Object#work", 2]] }
    assert_in_epsilon trace.durations("work").first / 1e9, weight(sorting), 0.35
  end

  def test_a_wait_is_one_sample_with_its_line_and_an_idle_timer_rests
    record = -> { sampled(<<~RUBY) }
      def wakes = Dir["/proc/self/task/*/status"].sum { |file| File.read(file)[/^voluntary_ctxt_switches:\\s*(\\d+)/, 1].to_i }
      def nap = sleep(1)
      before = wakes
      Rrtrace.span("nap") { nap }
      print wakes - before, " ", Thread.list.size
    RUBY
    # Ruby 3.1 does not report waits. One is known by an idle process, and a stalled machine can make it look busy.
    trace = ruby_from?("3.2") ? record.call : undisturbed(record) { |made| weight(under(made, "Object#nap")) > 0.75 }
    longest = under(trace, "Object#nap").max_by { |row| row["weight_ns"] }
    assert_equal [[["Kernel#sleep", nil], ["Object#nap", 2]], true], [places(longest).first(2), longest["suspended"]]
    assert_in_epsilon trace.durations("nap").first, longest["weight_ns"], 0.25
    wakes, threads = trace.result.out.split.map(&:to_i)
    assert_operator wakes, :<, 150
    assert_equal 1, threads
  end

  def test_a_thread_that_waits_beside_a_busy_one_has_its_wait_or_the_trace_says_why_not
    trace = sampled(<<~RUBY)
      def take(queue) = queue.pop
      def stay = sleep
      queue = Queue.new
      threads = [Thread.new { take(queue) }, Thread.new { stay }]
      Thread.pass until threads.all?(&:stop?)
      spin(0.3)
      queue << 1
      threads.first.join
      Rrtrace.stop
    RUBY
    return assert_includes trace.of("note").map { |row| row["code"] }, "waits_unsampled" unless ruby_from?("3.2")
    assert_operator under(trace, "Object#take").size, :<=, 3
    assert_operator weight(under(trace, "Object#take")), :>, 0.2
    assert_operator weight(under(trace, "Object#stay")), :>, 0.2 if ruby_from?("3.3")
  end

  def test_weights_never_add_up_to_more_than_the_time_that_passed
    trace = sampled("Array.new(3) { Thread.new { 20.times { spin(0.002); sleep 0.001 } } }.each(&:join)")
    trace.of("sample").group_by { |row| row["thread"] }.each_value do |rows|
      assert_operator rows.sum { |row| row["weight_ns"] }, :<=, rows.last["start_ns"]
    end
    assert_equal 3, under(trace, "Object#spin").uniq { |row| row["thread"] }.size
  end

  def test_samples_go_with_either_engine_and_a_span_has_its_line
    %w[hooks probes].each do |engine|
      next if engine == "probes" && !ruby_from?("3.3")
      trace = sampled("def work = Rrtrace.span('query') { spin(0.1) }\nwork", "--engine", engine, events: "calls,samples")
      assert_equal 1, trace.named("Object#work").count { |row| row["kind"] == "call" }
      refute_empty under(trace, "Object#work")
      assert_equal [["Object#work", 1], ["<main>", 2]], places(trace.named("query").first)
    end
  end

  def test_forked_children_and_fibers_are_sampled
    trace = sampled(<<~RUBY)
      def in_child = spin(0.1)
      def in_fiber = (spin(0.05); Fiber.yield; spin(0.05))
      Process.wait(fork { Process.wait(fork { in_child }); in_child })
      fiber = Fiber.new { in_fiber }
      2.times { fiber.resume }
    RUBY
    assert_equal 2, under(trace, "Object#in_child").uniq { |row| row["pid"] }.size
    assert_equal ["block in <main>"], under(trace, "Object#in_fiber").map { |row| row["stack"].last["name"] }.uniq
  end

  def test_zjit_and_many_threads_on_few_native_ones_are_sampled
    zjit = {"RUBYOPT" => "--zjit", "RUBY_YJIT_ENABLE" => nil} if ruby_from?("4.0")
    [{"RUBY_MN_THREADS" => "1"}, zjit].compact.each do |env|
      trace = sampled(<<~RUBY, env:)
        def count(times) = (i = 0; i += 1 while i < times)
        def work = count(20_000)
        def nap = sleep(0.05)
        ending = Process.times.utime + 0.1
        Thread.new { nap; work until Process.times.utime > ending }.join
      RUBY
      counting = trace.of("sample").select { |row| row["name"] == "Object#count" }
      assert_equal [[["Object#count", 1], ["Object#work", 2]]], counting.map { |row| places(row).first(2) }.uniq
      assert_operator weight(under(trace, "Object#nap")), :>, 0.04
    end
  end

  def test_the_program_gets_no_signal_and_no_call_of_its_is_interrupted
    trace = sampled(<<~RUBY, "--sample-interval", "0.0001", events: "samples,syscalls")
      caught = []
      %w[PROF ALRM USR1 USR2 URG].each { |name| trap(name) { caught << name } }
      reader, writer = IO.pipe
      Thread.new { spin(0.05); writer.write("x") }
      reader.read(1)
      print caught
    RUBY
    assert_equal "[]", trace.result.out
    refute_empty under(trace, "Object#spin")
    refute_includes trace.of("syscall").map { |row| row["error"] }, "EINTR"
  end

  def test_code_that_is_collected_or_moved_never_lends_its_name_to_other_code
    trace = sampled(<<~RUBY, "--sample-interval", "0.0001")
      40.times do |n|
        made = Class.new { class_eval("def step\#{n} = spin(0.003)", "step\#{n}.rb") }
        Thread.new { Fiber.new { Rrtrace.span("step\#{n}") { made.new.send("step\#{n}") } }.resume }.join
        (n % 8 == 0) ? GC.compact : GC.start(full_mark: n.odd?)
      end
    RUBY
    frames = under(trace, "Object#spin").map { |row| [row["stack"].find { |frame| frame["path"]&.start_with?("step") }, row] }
    refute_empty frames
    frames.each do |frame, row|
      step = trace.of("span").find { |span| span["thread"] == row["thread"] }["name"]
      assert_equal ["(anonymous class)##{step}", "#{step}.rb"], frame.values_at("name", "path")
    end
  end

  def test_a_very_deep_stack_keeps_both_ends_and_says_so
    trace = sampled("def dive(n) = n.zero? ? spin(0.05) : dive(n - 1)\ndive(6000)", "--sample-interval", "0.01")
    names = under(trace, "Object#spin").first["stack"].map { |frame| frame["name"] }
    assert_equal ["<main>", 1], [names.last, names.count("(frames left out)")]
    assert_includes trace.of("note").map { |row| row["code"] }, "stack_cut"
  end

  def test_stopping_leaves_no_thread_behind_and_other_ractors_are_noted
    result = api(<<~RUBY)
      Warning[:experimental] = false
      def tasks = Dir.children("/proc/self/task").size
      before = tasks
      20.times { Rrtrace.trace(mode: :flight, events: :samples) { 1000.times { |n| n.to_s } } }
      sleep 0.01 until tasks == before
      Rrtrace.trace(output: "t.rrtrace", events: :samples) do
        ractor = Ractor.new { 200.times { sleep 0.0005 } }
        ractor.respond_to?(:value) ? ractor.value : ractor.take
      end
    RUBY
    assert_includes read("t.rrtrace", result).of("note").map { |row| row["code"] }, "ractor_samples"
  end

  def test_an_interval_asks_for_samples_and_a_wrong_one_is_refused
    refute_empty trace("#{SPIN}spin(0.05)", "--sample-interval", "0.002").of("sample")
    assert_empty trace("#{SPIN}spin(0.01)").of("sample")
    result = rrtrace("-o", "t.rrtrace", "--sample-interval", "soon", "program.rb")
    assert_equal [2, %(rrtrace: the sample interval must be from 0.0001 to 10 seconds, not "soon"\n)], [result.code, result.err]
  end
end

# frozen_string_literal: true

require_relative "../../test_helper"

class AllocationsTest < TestCase
  def recorded(source, interval: 1, **options) = trace(source, "--events", "allocations", "--allocation-interval", interval.to_s, **options)

  def own(rows) = rows.select { |row| row["path"]&.end_with?("program.rb") }

  def sum(rows, key) = rows.group_by { |row| row.values_at("name", "line") }.transform_values { |same| same.sum { |row| row[key] } }

  # The rows of the last census.
  def alive(trace) = own(trace.of("census", "retained").slice_before { |row| row["kind"] == "census" }.to_a.last)

  def test_each_object_has_its_class_size_and_stack
    trace = recorded(<<~RUBY)
      require "objspace"
      module Shop
        class Order; end
        def self.text = "x" * 5000
      end
      3.times { Shop::Order.new }
      Class.new(Shop::Order).new
      print ObjectSpace.memsize_of(Shop.text)
    RUBY
    rows = own(trace.of("allocation"))
    assert_equal [3, 1], sum(rows, "weight").values_at(["Shop::Order", 6], ["(anonymous Shop::Order)", 7])
    text = rows.find { |row| row["bytes"] > 5000 }
    assert_equal ["String", 4, Integer(trace.result.out)], text.values_at("name", "line", "bytes")
    assert_equal [["String#*", nil], ["Shop.text", 4], ["<main>", 8]], text["stack"].map { |frame| frame.values_at("name", "line") }
  end

  def test_counts_equal_those_of_rubys_own_tracing
    trace = recorded(<<~'RUBY')
      require "objspace"
      require "json"
      Point = Struct.new(:x, :y)
      def options(*rest, **named, &block) = [rest, named, block]
      def work
        text = "a#{rand}b"
        text.scan(/\d/).map(&:to_sym)
        options(1, 2.0**2000, a: Point.new(1r, 2i)) { }
        [1, 2, 3].permutation.to_a.extend(Comparable).clone
        format("%05d", 10**30)
        (raise IOError rescue $!.backtrace)
        {a: [
          1..text.size,
          Time.now
        ]}.inspect
      end
      GC.disable
      ObjectSpace.trace_object_allocations { 50.times { work } }
      counts = Hash.new(0)
      ObjectSpace.each_object { |object| counts["#{object.class}:#{ObjectSpace.allocation_sourceline(object)}"] += 1 if ObjectSpace.allocation_sourcefile(object) == __FILE__ }
      print JSON.generate(counts)
    RUBY
    ours = own(trace.of("allocation")).select { |row| row["line"].between?(4, 16) && row["stack"].any? { |frame| frame["name"] == "Object#work" } }
    assert_equal JSON.parse(trace.result.out).select { |key, _| key[/\d+\z/].to_i < 17 }, ours.map { |row| "#{row["name"]}:#{row["line"]}" }.tally
  end

  def test_a_loop_cannot_run_in_step_with_the_interval
    weights = sum(own(recorded(<<~RUBY, interval: 100).of("allocation")), "weight")
      100_000.times { Object.new && [[], [], []] }
    RUBY
    assert_in_delta 100_000, weights[["Object", 1]], 20_000
    assert_in_delta 400_000, weights[["Array", 1]], 40_000
  end

  def test_objects_are_followed_through_compaction_and_none_is_kept_alive
    trace = recorded(<<~RUBY)
      class Kept; end
      class Dropped; end
      seen = ObjectSpace::WeakMap.new
      Thread.new do
        $kept = Array.new(2000) { seen[Dropped.new] = 1 and Kept.new }
        $log = []
        1000.times { $log << 1 }
        [].then { |list| 10_000.times { list << 1 } }
      end.join
      4.times { GC.start }
      places = $kept.map(&:to_s)
      GC.verify_compaction_references(toward: :empty, (RUBY_VERSION < "3.2" ? :double_heap : :expand_heap) => true)
      print seen.size < 10, $kept.map(&:to_s) != places
      Thread.new { $kept.select!.with_index { |_, at| at % 4 == 0 } }.join
    RUBY
    assert_equal "truetrue", trace.result.out
    objects = sum(alive(trace), "objects")
    assert_in_delta 500, objects[["Kept", 5]], 10
    assert_operator objects.fetch(["Dropped", 5], 0), :<, 10
    assert_operator sum(alive(trace), "bytes")[["Array", 6]], :>=, 8000
    assert_operator sum(own(trace.of("growth")), "bytes")[["Array", 8]], :>=, 79_000
  end

  def test_an_object_that_outlives_one_minor_gc_is_seen_to_die_in_the_next
    trace = recorded(<<~RUBY)
      GC.start
      Thread.new { Array.new(3000) { Object.new }.tap { GC.start(full_mark: false) }.size }.join
      GC.start(full_mark: false)
      $in_their_places = Array.new(20_000) { [] }
    RUBY
    assert_operator trace.matching("Object").select { |row| row["kind"] == "retained" }.sum { |row| row["objects"] }, :<, 100
  end

  def test_a_save_knows_objects_that_the_buffer_has_lost
    api(<<~RUBY)
      Rrtrace.start(mode: :flight, events: [:allocations], allocation_interval: 1, buffer: 1 << 18)
      $early = Array.new(100) { Object.new }
      5000.times { Rrtrace.mark("filler") }
      Rrtrace.save("t.rrtrace")
    RUBY
    trace = read("t.rrtrace")
    assert_empty own(trace.of("allocation")).select { |row| row["line"] == 2 }
    assert_equal 100, sum(alive(trace), "objects")[["Object", 2]]
  end

  def test_a_child_records_its_own
    trace = recorded("$a = Array.new(5) { Object.new }\nProcess.wait(fork { $b = Array.new(7) { Object.new } })")
    counts = own(trace.of("retained")).select { |row| row["name"] == "Object" }.map { |row| row.values_at("pid", "line", "objects") }.uniq
    assert_equal [[1, 5], [2, 7]], counts.map { |row| row.drop(1) }.sort
    assert_equal 2, counts.uniq(&:first).size
  end

  def gc_hooks_crash? = !ruby_from?("3.1.4") || (ruby_from?("3.2") && !ruby_from?("3.2.3"))

  def ractors_crash? = gc_hooks_crash? || (ruby_from?("3.4") && !ruby_from?("3.5"))

  def test_a_collection_as_a_ractor_starts_does_no_harm_whichever_began_first
    result = api(<<~RUBY)
      Warning[:experimental] = false
      def stressed(work) = (GC.stress = true; work.call.then { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }.tap { GC.stress = false })
      Rrtrace.trace(output: "first.rrtrace", events: :gc) { GC.start; print stressed(-> { Ractor.new { 1 } }) }
      parent = Ractor.new { Ractor.receive; Ractor.new { 2 }.then { |child| child.respond_to?(:value) ? child.value : child.take } }
      Rrtrace.trace(output: "second.rrtrace", events: :gc) { print stressed(-> { parent << nil }) }
    RUBY
    assert_equal "12", result.out
    refute_empty read("first.rrtrace").of("gc")
    assert_equal [gc_hooks_crash?] * 2, %w[first second].map { |name| read("#{name}.rrtrace").of("note").any? { |row| row["code"] == "gc_ended" } }
  end

  def test_a_ractor_ends_what_is_not_safe_and_the_trace_says_so
    trace = recorded(<<~RUBY)
      Warning[:experimental] = false
      Object.new
      Ractor.new { 1000.times { [] } && GC.start }.then { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
      Object.new
    RUBY
    assert_equal ractors_crash? ? [2] : [2, 4], own(trace.of("allocation")).select { |row| row["name"] == "Object" }.map { |row| row["line"] }
    assert_includes trace.of("note").map { |row| row["code"] }, ractors_crash? ? "allocations_ended" : "ractor_allocations"
  end

  def test_beside_a_running_ractor_an_unsafe_ruby_is_refused
    result = api(<<~RUBY)
      Warning[:experimental] = false
      Ractor.new { sleep }
      print((Rrtrace.start(mode: :flight, events: [:allocations]) rescue $!.message), Rrtrace.started?)
    RUBY
    refusal = "allocations cannot be recorded: a Ractor is running, and this Ruby's hook on allocations can then crash"
    assert_equal ractors_crash? ? "#{refusal}false" : "truetrue", result.out
  end

  def test_a_wrong_interval_is_refused
    %w[0 1.5 many 1000001].each do |interval|
      assert_equal %(rrtrace: the allocation interval must be a whole number from 1 to 1,000,000, not "#{interval}"\n),
        rrtrace("--allocation-interval", interval, "-o", "t.rrtrace", write("program.rb", "")).err
    end
  end
end

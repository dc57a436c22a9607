# frozen_string_literal: true

require_relative "../../test_helper"

class NamesTest < TestCase
  def names(trace, *kinds) = trace.of(*kinds).sort_by { |row| row["start_ns"] }.map { |row| row["name"] }

  def test_every_kind_of_owner
    trace = trace(<<~RUBY, "--events", "calls")
      module A
        class B
          def self.build = new
          def plain = 1
          class << singleton_class
            def meta = 1
          end
        end
        def mixed = 1
        module_function def both = 1
      end
      module Loud
        refine(String) { def shout = upcase }
      end
      using Loud
      class Child < A::B
        include A
        alias inherited_alias plain
        alias module_alias mixed
        def own = 1
        alias own_alias own
      end
      class Chained < A::B
        alias old_plain plain
        def plain = old_plain
      end
      def self.top = 1
      one = Child.build
      def one.only = 1
      late = Class.new(A::B) { def work = 1 }
      hidden = Module.new.const_set(:Inner, Class.new { def work = 1 })
      one.inherited_alias; one.module_alias; one.own_alias; Chained.new.plain; one.only; top; A.both; "a".shout
      A::B.singleton_class.meta
      late.new.work
      Late = late
      late.new.work
      hidden.new.work
    RUBY
    assert_equal ["A::B.build", "A::B#plain", "A#mixed", "Child#own", "Chained#plain", "A::B#plain", "#<Child>.only", "main.top", "A.both",
      "#<refinement:String@Loud>#shout", "#<Class:A::B>.meta", "(anonymous A::B)#work", "Late#work", "(anonymous)::Inner#work"],
      names(trace, "call")
  end

  def test_c_methods_keep_the_name_and_owner_that_they_were_defined_with
    found = names(trace("class List < Array; alias len length; end\nList.new.len\n{}.to_s\nENV.size\nMath.sqrt(4)"), "c_call")
    assert_empty %w[Array#length Hash#inspect ENV.size Math.sqrt] - found
  end

  def test_an_alias_of_an_overridden_c_method_keeps_its_owner
    found = names(trace(<<~RUBY), "c_call")
      class Loose < Hash
        alias_method :strict_store, :store
        def store(key, value) = strict_store(key.to_s, value)
        attr_reader :display
        alias_method :shown, :display
      end
      Loose.new.tap(&:shown).store(:a, 1)
    RUBY
    assert_equal %w[Loose#display Hash#store], found.grep(/store|display/)
  end

  def test_a_redefined_method_is_told_apart_by_its_line
    trace = trace("$VERBOSE = nil\ndef work = 1\nwork\ndef work = 'a' =~ /a/\n2.times { work; GC.start }")
    assert_equal [2, 4, 4], trace.named("Object#work").map { |row| row["line"] }
  end

  def test_any_encoding_becomes_distinct_utf8
    trace = read("t.rrtrace", succeed(rrtrace("-o", "t.rrtrace", File.join(ROOT, "test/scenarios/odd_names.rb"))))
    expected = ["🚀", "表示", "raw\\xFF\\xFE", "say \"hi\" \\ there", "two\nlines;and 1", "x" * 5000, "größe", "plain"]
    assert_equal expected.map { |name| "Sign##{name}" }.sort, names(trace, "call").grep(/\ASign#/).uniq.sort
    assert_equal "café.rb", trace.named("Sign#größe").first["path"]
    assert_includes trace.of("thread").map { |row| row["thread_name"] }, "pool \"a\" \\ é"
  end

  def test_names_past_the_limit_are_cut_and_stay_distinct
    found = names(trace('%w[a b].each { |last| send(Object.define_method("x" * 20_000 + last) {}) }'), "call").grep(/xxx/)
    assert_equal [16_384, 16_384], found.uniq.map(&:bytesize)
  end

  def test_no_user_code_is_run
    trace = trace(<<~RUBY)
      class Touchy
        %i[name inspect to_s hash == eql? class ancestors instance_method].each do |name|
          define_method(name) { |*| abort "asked for \#{name}" }
          define_singleton_method(name) { |*| abort "asked for \#{name}" }
        end
        def work = 1
        alias labour work
      end
      class Worker < Thread
        def name = abort("asked for the thread's name")
      end
      one = Touchy.new
      def one.solo = labour
      Worker.new { one.solo }.join
    RUBY
    assert_equal ["#<Touchy>.solo\n  Touchy#work\n"], trace.trees
  end

  def test_a_block_is_named_by_the_method_that_wrote_it
    trace = trace("class Shop\n  def each = yield\n  def total\n    each { 1 }\n  end\nend\n{a: 1}.each { Shop.new.total }", "--events", "calls,blocks")
    assert_equal [["Shop#total", 4, 3], ["<main>", 7, 0]], trace.of("block").map { |row| row.values_at("name", "line", "depth") }
  end

  def test_names_stay_right_under_gc_stress_and_compaction
    trace = trace(<<~RUBY, "--only", "program.rb")
      GC.auto_compact = true
      12.times do |round|
        owner = Class.new { define_method(:"step\#{round}") { Fiber.new {}.resume } }
        Object.const_set(:"Owner\#{round}", owner)
        GC.stress = round < 2 || (round < 6 && 0x01)
        owner.new.send(:"step\#{round}")
        GC.stress = false
        Object.send(:remove_const, :"Owner\#{round}")
        GC.start(full_mark: round.even?)
      end
    RUBY
    assert_equal Array.new(12) { |round| "Owner#{round}#step#{round}" }, names(trace, "call")
  end

  def test_no_call_gets_the_name_of_a_collected_method
    trace = trace(<<~'RUBY', "--events", "calls")
      3000.times do |round|
        Class.new { class_eval("def step#{round} = 1") }.new.send(:"step#{round}")
        GC.start(full_mark: round % 1000 == 0) if round % 50 == 0
      end
    RUBY
    assert_equal Array.new(3000) { |round| "(anonymous class)#step#{round}" }, names(trace, "call").grep(/step/)
  end
end

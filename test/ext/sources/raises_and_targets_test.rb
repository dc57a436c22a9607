# frozen_string_literal: true

require "test_helper"

# Raises, targets and definitions, as each Ruby reports them.
class RaisesAndTargetsTest < TestCase
  def test_records_raises_with_no_code_of_the_programs
    found = trace(<<~'RUBY', "--events", "raises")
      class Loud < StandardError
        def message = abort("message ran")
        def to_s = abort("to_s ran")
      end
      class Shop
        def self.name = abort("name ran")
        def inspect = abort("inspect ran")
        def buy = raise(Loud, "sold out")
        def split = 1 / 0
        def visit(action)
          send(action)
        rescue => error
          abort "$! changed" unless $!.equal?(error)
        end
      end
      %i[buy split missing].each { |action| Shop.new.visit(action) }
      def render = eval("\n\nraise 'é' * 5000", binding, "page.erb")
      GC.stress = true
      render rescue GC.stress = false
      def deep = (raise "deep" if caller(20_000); deep)
      def down(n) = (Integer("x") rescue nil if n % 2000 == 0; down(n + 1))
      begin; down(1); rescue SystemStackError; puts "survived"; end
    RUBY
    assert_equal "survived\n", found.result.out
    loud, division, missing, long, deep = found.of("raise")
    assert_equal ["Loud", "sold out", "program.rb", 8, "Shop#buy"], loud.values_at("name", "message", "path", "line", "method")
    assert_equal %w[program.rb:11 program.rb:16 program.rb:16], loud["callers"]
    assert_equal ["ZeroDivisionError", 9, "Shop#split", "Integer#/"], division.values_at("name", "line", "method", "via")
    assert_match(/\Aundefined method .missing' for an instance of Shop\z/, missing["message"])
    assert_equal ["page.erb", 3, "#{"é" * 498}…"], long.values_at("path", "line", "message")
    assert_equal %w[program.rb:17 program.rb:19], long["callers"]
    assert_equal ["ArgumentError", 21], deep.values_at("name", "line")
    assert_includes 100..128, deep["callers"].size
    rescues = found.of("rescue").select { |row| row["name"] == "Loud" }.map { |row| row.values_at("method", "exception") }
    assert_equal ruby_from?("3.3") ? [["Shop#visit", loud["exception"]]] : [], rescues
  end

  def test_follows_targets_however_and_whenever_they_are_defined
    targets = %w[Order#total Order.find Late#total Child#greet Quiet#hush Order#lines Kernel#sleep].flat_map { |name| ["--target", name] }
    found = trace(<<~RUBY, "--events", "calls", *targets)
      class Order
        attr_reader :lines
        def total = other
        def other = 1
        def self.find = new
      end
      def checkout = Order.find.total
      checkout
      class Order
        alias_method :old_total, :total
        define_method(:total) { raise "redefined" }
      end
      checkout rescue nil
      Object.send(:remove_const, :Order)
      class Order
        attr_reader :lines
        def total = lines
      end
      Order.new.total
      Late = Struct.new(:a) { def total = 2 }
      Unrelated = Class.new { def total = 3 }
      [Late, Unrelated].each { |kind| kind.new.total }
      class Parent; def greet = 1; end
      class Child < Parent; end
      [Parent, Child].each { |kind| kind.new.greet }
      class Quiet
        def self.method_added(name) = nil
        def hush = sleep(0)
      end
      Quiet.new.hush
    RUBY
    assert_equal [<<~TREE], found.outline { true }
      Order.find
      Order#total
      Order.find
      Order#total
      Order#total
        Order#lines
      Late#total
      Parent#greet
      Quiet#hush
        Kernel#sleep
    TREE
    assert_equal [%w[program.rb:7 program.rb:8], %w[program.rb:7 program.rb:13], %w[program.rb:19]], found.named("Order#total").map { |row| row["callers"] }
    assert_equal %w[program.rb:28 program.rb:30], found.named("Kernel#sleep").first["callers"]
    assert_empty found.result.err
  end

  def test_records_each_definition_once
    found = trace(<<~'RUBY', "--events", "defines")
      class Model
        def self.field(name) = class_eval("def #{name}; end", "generated.rb", 40)
        def plain; end
        define_method(:dynamic) {}
        attr_accessor :size
        alias other plain
        field :title
      end
      class Deaf
        def self.method_added(name) = nil
        def self.singleton_method_added(name) = nil
        def self.build; end
        def unheard; end
      end
      class Wrapping
        def self.method_added(*names)
          super
          return if @busy
          @busy = true
          define_method(names.first) {}
          @busy = false
        end
        def wrapped; end
      end
    RUBY
    assert_equal <<~LIST, found.of("define").map { |row| "#{row["name"]} #{row["path"]}:#{row["line"]}\n" }.join
      Model.field program.rb:2
      Model#plain program.rb:3
      Model#dynamic program.rb:4
      Model#size program.rb:5
      Model#size= program.rb:5
      Model#other program.rb:6
      Model#title generated.rb:40
      Deaf.method_added program.rb:10
      Deaf.singleton_method_added program.rb:11
      Deaf.build program.rb:12
      Deaf#unheard program.rb:13
      Wrapping.method_added program.rb:16
      Wrapping#wrapped program.rb:23
      Wrapping#wrapped program.rb:20
    LIST
    assert_equal %w[program.rb:2 program.rb:7 program.rb:1], found.named("Model#title").first["callers"]
  end

  def test_questions_leave_nothing_behind
    result = api(<<~RUBY)
      class Tank; attr_writer :level; def fill = @level = 1; end
      def state = [Module.instance_method(:method_added), BasicObject.instance_method(:singleton_method_added),
                   Kernel.instance_method(:instance_variable_set), Tank.instance_method(:level=), Tank.ancestors, Module.ancestors]
      before = state
      $VERBOSE = true
      2.times do
        answers = Rrtrace.ask(events: %i[raises defines], target: "Tank#fill", watch: "@level") { Tank.new.fill }
        p answers.calls.size, answers.assigns.size
      end
      p state == before
    RUBY
    assert_equal ["1\n1\n1\n1\ntrue\n", ""], [result.out, result.err]
  end

  def test_other_ractors_run_undisturbed
    found = trace(<<~RUBY, "--events", "raises,defines", "--target", "Tank#fill", "--watch", "@level")
      Warning[:experimental] = false
      class Tank
        attr_accessor :level
        def fill = (@level = 1; self.level += 1; instance_variable_set(:@level, level + 1))
      end
      ractor = Ractor.new { Class.new { def x; end }; (raise "inside" rescue nil); Tank.new.fill }
      p ractor.respond_to?(:value) ? ractor.value : ractor.take
      Tank.new.fill
    RUBY
    assert_equal "3\n", found.result.out
    assert_equal %w[1 2 3], found.of("assign").map { |row| row["value"] }
  end
end

# frozen_string_literal: true

require "test_helper"

class SpansTest < TestCase
  def test_spans_nest_with_calls_and_end_on_any_way_out
    trace = trace(<<~RUBY)
      def inner = Rrtrace.mark(:reached, n: 1)
      def returns = Rrtrace.span("returns") { return 1 }
      def outer
        name = +"value"
        p Rrtrace.span(name, user: 7) { name.clear; inner; 42 }
        Rrtrace.span("raises") { Rrtrace.span("nested") { raise "no" } } rescue nil
        catch(:out) { Rrtrace.span("throws") { throw :out } }
        Rrtrace.span("breaks") { break }
        returns
        Rrtrace.span("yields nothing", &-> {})
      end
      outer
    RUBY
    assert_equal "42\n", trace.result.out
    assert_equal [<<~TREE], trace.outline { |row| row["kind"] == "span" || row["name"].match?(/\AObject#|Rrtrace/) }
      Object#outer
        value
          Object#inner
        raises
          nested
        throws
        breaks
        Object#returns
          returns
        yields nothing
    TREE
    assert_empty trace.of("span").select { |row| row["cut"] || row["open"] }
    assert_equal({"user" => 7}, trace.named("value").first["args"])
    assert_equal [["reached", {"n" => 1}]], trace.of("mark").map { |row| row.values_at("name", "args") }
  end

  def test_arguments_are_shown_without_running_their_code
    trace = trace(<<~'RUBY')
      class Loud
        %i[to_s to_str inspect class].each { |name| define_method(name) { abort "ran #{name}" } }
      end
      Rrtrace.mark("\"a\"\n\xFF", none: nil, yes: true, no: false, small: -3, large: 2**63 - 1, huge: 2**64, real: 0.5,
        symbol: :s, latin: "é".encode("ISO-8859-1"), "a key" => Loud.new, basic: BasicObject.new, type: Loud, list: [1, Loud.new])
      Rrtrace.span("n" * 1_000_000, text: "é" * 1_000_000, after: 1) {}
      Rrtrace.mark("many", **(1..10_000).to_h { |n| [:"k#{n}", n] })
    RUBY
    first, many = trace.of("mark")
    assert_equal "\"a\"\n\\xFF", first["name"]
    assert_equal({"none" => nil, "yes" => true, "no" => false, "small" => -3, "large" => 2**63 - 1, "huge" => (2**64).to_s, "real" => 0.5,
                  "symbol" => "s", "latin" => "é", "a key" => "#<Loud>", "basic" => "#<BasicObject>", "type" => "Loud",
                  "list" => "[1, #<Loud>]"}, first["args"])
    assert_equal ["#{"n" * 1024}…", {"text" => "#{"é" * 2048}…", "after" => 1}], trace.of("span").first.values_at("name", "args")
    assert_equal 1, many["args"]["k1"]
    assert_match(/arguments of spans and marks were left out/, trace.notes.join)
  end

  def test_when_stopped_and_across_a_start_or_a_stop
    result = api(<<~RUBY)
      p Rrtrace.span("stopped", a: 1) { 1 }, Rrtrace.mark("stopped")
      [-> { Rrtrace.span("no block") }, -> { Rrtrace.mark(5) }].each { |mistake| mistake.call rescue puts $!.message }
      Rrtrace.span("begun before") { Rrtrace.start(output: "a.rrtrace") }
      Rrtrace.span("open") do
        Rrtrace.stop
        Rrtrace.start(output: "b.rrtrace")
      end
      Rrtrace.span("whole") {}
    RUBY
    assert_equal ["1", "nil", "a span needs a block; use Rrtrace.mark for an instant", "the name must be a String or a Symbol, not Integer"],
      result.out.lines(chomp: true)
    assert_equal [["open", true]], read("a.rrtrace").of("span", "mark").map { |row| row.values_at("name", "open") }
    assert_equal ["whole"], read("b.rrtrace").of("span", "mark").map { |row| row["name"] }
  end

  def test_in_fibers_and_ractors
    trace = trace(<<~RUBY)
      Warning[:experimental] = false
      fibers = %w[a b].map { |name| Fiber.new { Rrtrace.span(name) { Fiber.yield } } }
      2.times { fibers.each(&:resume) }
      ractor = Ractor.new { Rrtrace.span("in a Ractor", n: 1) { Rrtrace.mark("here"); 5 } }
      p ractor.respond_to?(:value) ? ractor.value : ractor.take
    RUBY
    assert_equal "5\n", trace.result.out
    assert_equal ["a\n", "b\n", "in a Ractor\n"], trace.outline { |row| row["kind"] == "span" }.sort
    assert_equal trace.named("in a Ractor").first["thread"], trace.named("here").first["thread"]
  end
end

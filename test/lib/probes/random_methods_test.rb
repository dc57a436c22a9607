# frozen_string_literal: true

require_relative "../../support/probes_case"

# Random methods, from a fixed seed, must give the same values, side effects and backtraces with probes.
class ProbedRandomMethodsTest < ProbesCase
  COUNT = 400
  PARAMETERS = ["", "()", "(a = 1)", " a = 1, *b", " a: 1", "(*, **)", "(...)", "(a = log(0),\n b: a\n)", " &b"].freeze
  BREAKS = ["\n", ";", " # end\n", "\r\n", "\n\n", "\n=begin\nend\n=end\n"].freeze

  def setup = @random = Random.new(20)

  def pick(choices) = choices.sample(random: @random)

  def expression(depth)
    simple = ["log(#{@random.rand(99)})", "'é'", "local_variables", "__LINE__", "raise('x')", "throw(:out, 1)", "log($!)", "caller(0, 2)"]
    return pick(simple) if depth.zero?
    inner = expression(depth - 1)
    pick([inner, "(return #{inner} if log(1))", "[1].each { return #{inner} }", "(#{inner} rescue 2)", "\"\#{#{inner}}\"",
      "begin #{body(depth - 1)} end", "(#{definition("nested", depth - 1)})", "[1].each { break #{inner} }"])
  end

  def body(depth)
    clauses = pick([[], [], %w[rescue], %w[ensure], %w[rescue else], %w[rescue else ensure]])
    ["", *clauses].map { |word| [word, *Array.new(@random.rand(3)) { expression(depth) }, ""].join(pick(BREAKS)) }.join
  end

  def definition(name, depth)
    parameters = pick(PARAMETERS)
    return "def #{name}#{parameters} = #{expression(depth)}" if !parameters.start_with?(" ") && @random.rand(3).zero?
    "def #{name}#{parameters}#{body(depth)}end"
  end

  def test_random_methods_behave_the_same
    write("methods.rb", Array.new(COUNT) { |number| definition("#{pick(["", "self."])}m#{number}", 2) }.join("\n"))
    trace = assert_same_behaviour(write("main.rb", <<~RUBY))
      def log(value) = p(value)
      require_relative "methods"
      #{COUNT}.times do |number|
        p catch(:out) { send("m\#{number}") }
      rescue => error
        p error, error.backtrace
      end
    RUBY
    outermost = trace.calls.select { |call| call["depth"].zero? && !call["open"] }

    assert_equal Array.new(COUNT) { |number| "m#{number}" }, outermost.filter_map { |call| call["name"][/m\d+\z/] }
  end
end

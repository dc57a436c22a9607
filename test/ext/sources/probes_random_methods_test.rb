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
    simple = ["log(#{@random.rand(99)})", "'é'", "local_variables", "__LINE__", "raise('x')", "throw(:out, 1)", "log($!)", "caller(0, 2)",
      "@count += 1", "(@count += 1 if @count)", "log(1, &nil)", "[log(2, &nil)]"]
    return pick(simple) if depth.zero?
    inner = expression(depth - 1)
    pick([inner, "(return #{inner} if log(1))", "[1].each { return #{inner} }", "(#{inner} rescue 2)", "\"\#{#{inner}}\"",
      "begin #{body(depth - 1)} end", "(#{definition("nested", depth - 1)})", "[1].each { break #{inner} }",
      "(while @count do break #{inner} end)", "log(log(nil) || #{inner})"])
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

  # Ruby's compiler loses count of its stack in a few of these shapes, with no probes at all.
  def compiles?(source)
    RubyVM::InstructionSequence.compile(source)
  rescue SyntaxError
    false
  end

  def write_methods
    capture_subprocess_io do
      methods = Array.new(COUNT) { |number| Enumerator.produce { definition(yield(number), 2) }.find { |source| compiles?(source) } }
      write("methods.rb", methods.join("\n"))
    end
  end

  def test_random_methods_behave_the_same
    write_methods { |number| "#{pick(["", "self."])}m#{number}" }
    trace = assert_same_behaviour(write("main.rb", <<~RUBY))
      def log(value) = p(value)
      @count = 0
      require_relative "methods"
      #{COUNT}.times do |number|
        p catch(:out) { send("m\#{number}") }
      rescue => error
        p error, error.backtrace
      end
    RUBY
    outermost = trace.calls.select { |call| call["depth"].zero? && !call["open"] }
    lines = File.readlines(path("methods.rb"), encoding: "UTF-8")
    skipped = trace.notes.grep(/No probes/).filter_map { |note| lines[Integer(note[/methods\.rb:(\d+)/, 1]) - 1][/\Adef (?:self\.)?(m\d+)/, 1] }

    assert_equal Array.new(COUNT) { |number| "m#{number}" } - skipped, outermost.filter_map { |call| call["name"][/m\d+\z/] }
    assert_operator skipped.size, :<, COUNT / 10
  end

  # The count shows how far the method came before the interrupt landed, and which of its clauses ran.
  def test_a_pending_interrupt_lands_in_the_same_place
    write_methods { |number| "m#{number}" }
    trace = assert_same_behaviour(write("main.rb", <<~RUBY))
      def log(value) = p(value)
      require_relative "methods"
      Array.new(#{COUNT}) { |number| :"m\#{number}" }.each do |name|
        @count = 0
        catch(:out) do
          Thread.handle_interrupt(IOError => :never) do
            Thread.current.raise(IOError)
            Thread.handle_interrupt(IOError => :immediate) { p __send__(name) }
          end
        end
        p [name, @count]
      rescue => error
        p [name, @count], error, error.backtrace
      end
    RUBY

    assert_operator trace.result.out.scan("IOError").size, :>, COUNT / 2
  end
end

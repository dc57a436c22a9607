# frozen_string_literal: true

# Makes a random program out of the ways in which a Ruby method can be entered and left, together with the call
# trees of its methods m1, m2, ..., one for each fiber.
class ProgramGenerator
  PRELUDE = <<~RUBY
    require "timeout"
    Timeout.timeout(1) {} # its thread would inherit a later mask on interrupts, and could then never be ended
    verbose, $VERBOSE = $VERBOSE, nil
    require "continuation"
    $VERBOSE = verbose
    def bottomless = bottomless
    def needs(argument = raise("default")) = argument
    Frozen = Class.new { attr_writer :value }.new.freeze
    RubyVM::InstructionSequence.compile("def tail(n) = n.zero? ? yield : hop(n)\\ndef hop(n) = n", "tail", "tail", 1, tailcall_optimization: true).eval
    def failing_tracepoint(event)
      TracePoint.new(event) { |point| point.disable; raise "handler" }.enable { hop(1) }
    rescue RuntimeError
    end
  RUBY

  # Statements that upset the pairing of calls and returns, and call none of the numbered methods.
  UPSETS = [
    "(needs rescue nil)", "((Frozen.value = 1) rescue nil)", "tail(3)", "[1].each { break }", "(Integer('x') rescue nil)",
    "failing_tracepoint(:call)", "failing_tracepoint(:return)", "[1, 2].each.next", "'ab' =~ /b/", "(nil.missing rescue nil)"
  ].freeze
  OVERFLOW = "begin; bottomless; rescue SystemStackError; end"

  # Each is how a call is made, and the last statement of the method that it calls.
  SAME_FIBER = [
    ["%s", ""], ["[1].each { %s }", ""], ["send(:%s)", ""], ["method(:%s).call", ""], ["(%s rescue nil)", "raise 'out'"],
    ["catch(:out) { [1].map { %s } }", "throw :out"], ["begin; raise; rescue; %s; end", ""], ["eval('%s')", ""],
    ["callcc { |back| ($back ||= []) << back; %s }", "$back.pop.call"],
    ["(Thread.current.raise('async') rescue %s)", ""]
  ].freeze
  OTHER_FIBER = [
    ["Thread.new { %s }.join", ""], ["Thread.new { %s }.join", "Thread.current.kill"],
    ["Fiber.new { %s }.then { |fiber| 2.times { fiber.resume } }", "Fiber.yield"]
  ].freeze
  # These are leaves: an interrupt must find the method with all its calls made.
  INTERRUPTED = [
    ["(Timeout.timeout(0.001) { %s } rescue nil)", "Thread.handle_interrupt(Object => :immediate) { sleep }", true],
    ["Thread.new { %s }.then { |thread| Thread.pass until thread.stop?; thread.kill.join }", "sleep", false]
  ].freeze

  def initialize(seed, methods:)
    @random = Random.new(seed)
    @left = methods
    @definitions = []
    @trees = [main = []]
    @statements = []
    @statements << call(main, 0) while @left.positive?
    2.times { @statements << signal(main) }
  end

  def source = [PRELUDE, *@definitions, *@statements].join("\n")

  def trees = @trees.map { |lines| "#{lines.join("\n")}\n" }

  private

  def call(tree, depth)
    case @random.rand(40)
    when 0 then interrupted(tree, depth)
    when 1..4 then called(OTHER_FIBER.sample(random: @random), new_tree, 0)
    else called(SAME_FIBER.sample(random: @random), tree, depth)
    end
  end

  def new_tree = [].tap { |tree| @trees << tree }

  def called((form, ending), tree, depth)
    format(form, define(tree, depth) { [*Array.new((depth < 7 && @left.positive?) ? @random.rand(4) : 0) { [upset, call(tree, depth + 1)] }, upset, ending] })
  end

  def interrupted(tree, depth)
    form, ending, same_fiber = INTERRUPTED.sample(random: @random)
    statement = format(form, same_fiber ? define(tree, depth) { [ending] } : define(new_tree, 0) { [ending] })
    same_fiber ? "Thread.handle_interrupt(Object => :never) { #{statement} }" : statement
  end

  def signal(tree)
    outer = define(tree, 0) { ["done = false", "trap(:USR1) { #{define(tree, 1) { [] }}; done = true }", "Process.kill(:USR1, Process.pid)", "sleep 0.001 until done"] }
    "#{OVERFLOW}; #{outer}"
  end

  def upset = @random.rand(2).zero? ? UPSETS.sample(random: @random) : ""

  def define(tree, depth)
    name = "m#{(@left -= 1) + 1000}"
    tree << "#{"  " * depth}Object##{name}"
    body = yield.join("\n")
    @definitions << (@random.rand(4).zero? ? "Object.define_method(:#{name}) do\n#{body}\nend" : "def #{name}\n#{body}\nend")
    name
  end
end

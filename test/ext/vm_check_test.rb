# frozen_string_literal: true

require_relative "../test_helper"

# The check of the VM's structures must pass on every Ruby that they were read from, whatever the program has set.
class VmCheckTest < TestCase
  {
    plainly: "require 'rrtrace'",
    in_a_fiber_of_another_thread: "Thread.new { Fiber.new { require 'rrtrace' }.resume }.join",
    inside_a_tracepoint: "TracePoint.new(:c_call) { require 'rrtrace' }.enable { 1.itself }",
    under_a_tracepoint: "TracePoint.new(:line, :call, :script_compiled) { _1.binding }.enable; require 'rrtrace'; Rrtrace.start(mode: :flight, events: %i[samples])",
    with_tail_calls: "RubyVM::InstructionSequence.compile_option = {tailcall_optimization: true}; require 'rrtrace'",
    with_no_optimisation: "RubyVM::InstructionSequence.compile_option = false; require 'rrtrace'",
    under_coverage: "require 'coverage'; Coverage.start(lines: true, branches: true, eval: true); require 'rrtrace'"
  }.each do |how, loading|
    define_method(:"test_it_passes_when_loaded_#{how}") do
      result = succeed(ruby("-w", "--disable-gems", "-e", "#{loading}; p Rrtrace::Native::CAN_WATCH, Rrtrace::Native.prepare_builtin_probes"))
      assert_equal ["true\ntrue\n", ""], [result.out, result.err]
    end
  end
end

# frozen_string_literal: true

# Compiles every file of this Ruby's standard library with probes and without, and prints each difference in
# what the program could see: frames, parameters, locals, and the line and syntax node of every call.
require "rrtrace/probes/compiler"

ISeq = RubyVM::InstructionSequence
MARKERS = %i[__rrtrace_call_begins __rrtrace_call_ends].map { |name| [:putobject, name] }
FORMAT = "YARVInstructionSequence/SimpleDataFormat"

def call_in(instruction) = instruction.find { |operand| operand.is_a?(Hash) && operand.key?(:mid) }&.fetch(:mid)

def locals_of(code) = code[10].grep(Symbol).grep_v(/\A[%#]/)

# Optional parameters are listed by the addresses of their code.
def parameters_of(code) = code[11].merge(opt: code[11][:opt]&.size)

def facts(code, found = {}, probes = [])
  details, label, _, _, line, type, _, _, handlers, body = code.drop(4)
  found[[label, line, type, details.values_at(:node_id, :code_location), locals_of(code), parameters_of(code)]] = true unless type == :ensure
  probes << [label, line] if body.include?([:putobject, :__rrtrace_call_begins])
  found[[:method, label, line]] = true if type == :method
  nodes = details.fetch(:node_ids).dup
  previous = nil
  body.each do |item|
    line = item if item.is_a?(Integer)
    next unless item.is_a?(Array)
    node = nodes.shift
    # The VM makes the `===` of rescue and when from nodes that it shows to no one.
    call = call_in(item)
    found[[call, line, node]] = true if call && call != :=== && !MARKERS.include?(previous)
    previous = item
    item.each { |operand| facts(operand, found, probes) if operand.is_a?(Array) && operand.first == FORMAT }
  end
  handlers.each { |_, child| facts(child, found, probes) if child }
  [found.keys, probes]
end

$VERBOSE = nil
files = Dir.glob("#{RbConfig::CONFIG["rubylibdir"]}/**/*.rb")
methods = files.sum do |path|
  source = File.read(path, encoding: "UTF-8")
  binary = Rrtrace::Probes::Compiler.new(source, path, path, {}).binary("<compiled>")
  plain, = facts(ISeq.compile(source, path, path).to_a)
  probed, probes = binary ? facts(ISeq.load_from_binary(binary).to_a) : [plain, []]
  missed = plain.filter_map { |kind, *method| method if kind == :method && method.first.is_a?(String) } - probes
  {lost: plain - probed, new: probed - plain, unprobed: missed}.each { |what, list| $stderr.write "#{path}: #{what} #{list.first(3)}\n" if list.any? }
  probes.uniq.size
end
puts files.size, methods

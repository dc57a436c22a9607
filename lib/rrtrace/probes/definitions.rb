# frozen_string_literal: true

require "prism"
require_relative "returns"

module Rrtrace
  module Probes
    # Finds the methods in a file's source, and where their probes go.
    class Definitions
      # The most syntax nodes in the body of a tiny leaf.
      TINY_NODES = 24

      # These run other code any number of times, or for any length of time.
      NEVER_TINY = %i[
        block_node block_argument_node lambda_node yield_node super_node forwarding_super_node
        while_node until_node for_node retry_node x_string_node interpolated_x_string_node
      ].freeze

      # What the VM has an instruction for on its core types, and questions that it answers as fast.
      CHEAP_CALLS = %i[+ - * / % & | ^ << >> < <= > >= == != ! -@ [] []= class empty? is_a? key? kind_of? length nil? size].freeze

      # Byte offsets of the `def`, of the end of its parameters or its equals sign, and of its end.
      Definition = Struct.new(:line, :start, :body, :finish, :endless, :fragile)

      # A loop takes the place of recursion, as generated code can nest deeper than the stack allows.
      def self.nodes_under(root) = [root].tap { |nodes| nodes.each { |node| nodes.concat(node.compact_child_nodes) } }

      attr_reader :all, :nodes

      def initialize(source, skip_tiny: false)
        @source = source
        result = Prism.parse(source)
        @parsed = result.success?
        @nodes = Definitions.nodes_under(result.value)
        @returns = @nodes.any?(Prism::ReturnNode)
        @all = @nodes.grep(Prism::DefNode).reject { |node| skip_tiny && tiny?(node) }.map { |node| describe(node) }
      end

      # A Prism gem can find errors in what Ruby accepts. Its methods then count where Ruby's parser agrees.
      def safe
        sturdy = @all.reject(&:fragile)
        return sturdy if @parsed
        known = ranges_in_vm
        sturdy.select { |definition| known.include?([definition.start, definition.finish]) }
      end

      private

      def describe(node)
        head = node.equal_loc || node.rparen_loc || node.parameters&.location || node.name_loc
        Definition.new(node.location.start_line, node.location.start_offset, head.end_offset, finish_of(node), !node.equal_loc.nil?, @returns && Returns.miscompiled?(node))
      end

      # The Prism of Ruby 3.3 ends a call at its block argument, before the closing bracket.
      def finish_of(node)
        finish = node.location.end_offset
        return finish unless node.equal_loc
        brackets = Definitions.nodes_under(node).grep(Prism::CallNode).filter_map { |call| call.closing_loc&.end_offset }.sort
        brackets.reduce(finish) { |reached, bracket| (bracket > reached && only_closes?(reached, bracket)) ? bracket : reached }
      end

      # A call inside a heredoc lies beyond the method's end too.
      def only_closes?(from, to) = @source.byteslice(from...to).to_s.b.match?(/\A(?:\s|#.*\n)*+[)\]]\z/)

      def ranges_in_vm
        starts = @source.b.each_line.with_object([0, 0]) { |line, found| found << found.last + line.bytesize }
        nodes = [RubyVM::AbstractSyntaxTree.parse(@source)] #: Array[untyped]
        nodes.each { |node| nodes.concat(node.children.grep(RubyVM::AbstractSyntaxTree::Node)) }
        nodes.select { |node| %i[DEFN DEFS].include?(node.type) }
          .map { |node| [starts[node.first_lineno] + node.first_column, starts[node.last_lineno] + node.last_column] }
      end

      def cheap?(call) = CHEAP_CALLS.include?(call) || call.end_with?("=")

      def tiny?(definition)
        nodes = [definition.body].compact
        nodes.each do |node|
          return false if nodes.size > TINY_NODES || NEVER_TINY.include?(node.type)
          return false if node.is_a?(Prism::CallNode) && !cheap?(node.name.to_sym)
          nodes.concat(node.compact_child_nodes)
        end
        true
      end
    end
  end
end

# frozen_string_literal: true

require "prism"
require_relative "unsupported"

module Rrtrace
  module Probes
    # Puts probes into a file's source. It only inserts text, and never a line break, so every line keeps its
    # number and heredocs, magic comments and __END__ stay as they are.
    class Rewriter
      # Holds what the first probe returned. Binary takes it out of sight of `local_variables`.
      LOCAL = "__rrtrace_call"

      # PROBE_ENTRY is nil while stopped, and YJIT compiles a branch on a constant to nothing. The call must be
      # the first thing in the method: probes.c finds the method's frame from the top of the VM's stack.
      ENTER = "#{LOCAL}=::Rrtrace::PROBE_ENTRY&.probe_enter;"
      LEAVE = ";ensure ::Rrtrace::PROBE_EXIT.probe_leave(#{LOCAL}) if #{LOCAL};end"

      # The most syntax nodes in the body of a tiny leaf.
      TINY_NODES = 24

      # These run other code any number of times, or for any length of time.
      NEVER_TINY = %i[
        block_node block_argument_node lambda_node yield_node super_node forwarding_super_node
        while_node until_node for_node retry_node x_string_node interpolated_x_string_node
      ].freeze

      # What the VM has an instruction for on its core types, and questions that it answers as fast.
      CHEAP_CALLS = %i[+ - * / % & | ^ << >> < <= > >= == != ! -@ [] []= class empty? is_a? key? kind_of? length nil? size].freeze

      # `text` goes in before byte `offset` of the original.
      Insertion = Struct.new(:offset, :text)

      # In order of offset.
      attr_reader :insertions

      def initialize(source, skip_tiny: false)
        raise Unsupported, "it uses the name #{LOCAL}" if source.b.include?(LOCAL)
        @source = source
        @skip_tiny = skip_tiny
        @insertions = []
        result = Prism.parse(source)
        raise Unsupported, "Prism #{Prism::VERSION} cannot parse it" unless result.success?
        visit(result.value)
        @insertions.sort_by!(&:offset)
      end

      def text
        out = "".b
        taken = 0
        @insertions.each do |insertion|
          out << @source.byteslice(taken...insertion.offset).to_s.b << insertion.text
          taken = insertion.offset
        end
        (out << @source.byteslice(taken..).to_s.b).force_encoding(@source.encoding)
      end

      private

      # A loop takes the place of recursion, as generated code can nest deeper than the stack allows.
      def visit(root)
        pending = [root]
        while (node = pending.pop)
          probe(node) if node.is_a?(Prism::DefNode) && !(@skip_tiny && tiny?(node))
          pending.concat(node.compact_child_nodes)
        end
      end

      # The method's own `end` closes the inserted `begin`, so its rescue, else and ensure clauses run inside
      # the probes. A semicolon after that `begin` would change the line of a lone inner one in backtraces.
      def probe(node)
        @insertions << if node.equal_loc
          Insertion.new(node.equal_loc.end_offset, " begin;#{ENTER}")
        else
          Insertion.new((node.rparen_loc || node.parameters&.location || node.name_loc).end_offset, ";#{ENTER}begin ")
        end
        @insertions << Insertion.new(node.location.end_offset, LEAVE)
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

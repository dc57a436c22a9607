# frozen_string_literal: true

require "prism"
require_relative "definitions"

module Rrtrace
  module Probes
    # Leads from places in rewritten source back to the file on disk. Compiled code refers to syntax nodes by
    # number, and error_highlight parses the file again to look those numbers up.
    class Origins
      # Whether the VM compiles from Prism's nodes or from those of its older parser.
      PRISM = RUBY_DESCRIPTION.include?("+PRISM")

      # `nodes` are Prism's of the original, each before those inside it.
      def initialize(source, nodes, rewritten, insertions)
        @offsets = original_offsets(source, insertions)
        @lines = line_starts(source)
        @rewritten_lines = line_starts(rewritten)
        @numbers = match_nodes(source, nodes, rewritten)
      end

      # Nil for a node that the probes brought.
      def node(number) = @numbers[number]

      def column(line, column)
        return column unless line.between?(1, @lines.size - 1) && column.between?(0, 1 << 31)
        offset(@rewritten_lines[line] + column) - @lines[line]
      end

      private

      # By offset in the rewritten source. All of an insertion leads to where it was made.
      def original_offsets(source, insertions)
        offsets = [] #: Array[Integer]
        taken = 0
        insertions.each do |insertion|
          offsets.concat((taken...insertion.offset).to_a).fill(insertion.offset, offsets.size, insertion.text.bytesize)
          taken = insertion.offset
        end
        offsets.concat((taken..source.bytesize).to_a)
      end

      # The VM gives some nodes a place before the start or past the end.
      def offset(rewritten) = rewritten.negative? ? 0 : @offsets[rewritten] || (@offsets[-1] + rewritten - @offsets.size + 1)

      # By line number. Columns count bytes, and parse.y's start after a BOM.
      def line_starts(source)
        bytes = source.b
        starts = [0, (!PRISM && bytes.start_with?("\xEF\xBB\xBF".b)) ? 3 : 0]
        while (finish = bytes.index("\n", starts.last))
          starts << finish + 1
        end
        starts
      end

      # Two nodes are the same if they have one type and cover the same part of the original. Several such pair up in order.
      def match_nodes(source, nodes, rewritten)
        originals = {} #: Hash[Symbol, untyped]
        each_node(source, @lines, nodes) do |number, type, start, finish|
          by_range = originals[type] ||= {}
          by_range[start << 30 | finish] = [*by_range[start << 30 | finish], number]
        end
        numbers = {} #: Hash[Integer, Integer?]
        each_node(rewritten, @rewritten_lines) do |number, type, start, finish|
          numbers[number] = originals.dig(type, offset(start) << 30 | offset(finish))&.shift
        end
        numbers
      end

      def each_node(source, lines, nodes = nil, &block)
        return each_vm_node(source, lines, &block) unless PRISM
        (nodes || Definitions.nodes_under(Prism.parse(source).value)).each { |node| yield node.node_id, node.type, node.start_offset, node.end_offset }
      end

      def each_vm_node(source, lines)
        pending = [RubyVM::AbstractSyntaxTree.parse(source)] #: Array[untyped]
        while (node = pending.pop)
          yield node.node_id, node.type, lines.fetch(node.first_lineno, 0) + node.first_column, lines.fetch(node.last_lineno, 0) + node.last_column
          pending.concat(node.children.grep(RubyVM::AbstractSyntaxTree::Node))
        end
      end
    end
  end
end

# frozen_string_literal: true

require "prism"

module Rrtrace
  module Probes
    # Leads from places in rewritten source back to the file on disk. Compiled code refers to syntax nodes by
    # number, and error_highlight parses the file again to look those numbers up.
    class Origins
      # Whether the VM compiles from Prism's nodes or from those of its older parser.
      PRISM = RUBY_DESCRIPTION.include?("+PRISM")

      # An insertion's offset in the original, and where it starts and finishes in the rewritten source.
      Shift = Struct.new(:original, :start, :finish)

      def initialize(source, rewritten, insertions)
        added = 0
        @shifts = [Shift.new(0, -1, 0)] + insertions.map do |insertion|
          Shift.new(insertion.offset, insertion.offset + added, insertion.offset + (added += insertion.text.bytesize))
        end
        @shifts.reverse!
        @lines = line_starts(source)
        @rewritten_lines = line_starts(rewritten)
        @numbers = match_nodes(source, rewritten)
      end

      # Nil for a node that the probes brought.
      def node(number) = @numbers[number]

      def column(line, column)
        return column unless line.between?(1, @lines.size - 1) && column.between?(0, 1 << 31)
        offset(@rewritten_lines[line] + column) - @lines[line]
      end

      private

      def offset(rewritten)
        shift = @shifts.bsearch { |candidate| candidate.start < rewritten } || @shifts.last
        shift.original + [rewritten - shift.finish, 0].max
      end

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
      def match_nodes(source, rewritten)
        originals = {} #: Hash[Symbol, untyped]
        each_node(source, @lines) do |number, type, start, finish|
          by_range = originals[type] ||= {}
          by_range[start << 30 | finish] = [*by_range[start << 30 | finish], number]
        end
        numbers = {} #: Hash[Integer, Integer?]
        each_node(rewritten, @rewritten_lines) do |number, type, start, finish|
          numbers[number] = originals.dig(type, offset(start) << 30 | offset(finish))&.shift
        end
        numbers
      end

      def each_node(source, lines, &block) = PRISM ? each_prism_node(source, &block) : each_vm_node(source, lines, &block)

      def each_prism_node(source)
        pending = [Prism.parse(source).value]
        while (node = pending.pop)
          yield node.node_id, node.type, node.start_offset, node.end_offset
          pending.concat(node.compact_child_nodes)
        end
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

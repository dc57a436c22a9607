# frozen_string_literal: true

module Rrtrace
  class Send
    # One unit's spans, boiled down to those that took a real share of its time. Repeats under one parent become one
    # node as they come in, so memory follows the number of different things that the unit did.
    class Tree
      MOST_NODES = 300
      LEAST_SHARE = 0.005
      DEEPEST = 300

      # `row` is the line of `dump` for the first of its `count` repeats, and `ns` is their time together.
      class Node
        attr_reader :row, :children, :count, :ns

        def initialize(row)
          @row = row
          @children = {}
          @count = 1
          @ns = row.fetch("duration_ns")
        end

        def key = [*row.values_at("kind", "name", "path", "line", "source"), *row["args"]&.values_at("sql", "identifier", "host", "path", "status", "error", "cached")]

        def join(siblings)
          twin = siblings[key]
          twin ? twin.absorb(self) : siblings[key] = self
        end

        def absorb(other)
          @count += other.count
          @ns += other.ns
          other.children.each_value { |child| child.join(children) }
        end
      end

      # The arguments of the unit's own span.
      attr_reader :args

      def initialize(summary)
        @summary = summary
        @args = {}
        @tops = []
        @orphans = Hash.new { |fibers, fiber| fibers[fiber] = [] }
      end

      # `dump` gives a span after its children, which wait by fiber and depth until then.
      def add(row)
        return unless row["duration_ns"] && row["depth"]
        return end_own_span(row) if unit?(row)
        return if row["depth"] >= DEEPEST && row["kind"] != "span"

        levels = @orphans[row["fiber"]]
        depth = [row["depth"], DEEPEST].min
        node = Node.new(row)
        levels.slice!((depth + 1)..)&.each { |level| level&.each_value { |child| child.join(node.children) } }
        node.join(levels[depth] ||= {}) # steep:ignore UnannotatedEmptyCollection
      end

      # Yields each node that is kept, after its parent, with what the block gave for that parent.
      def each_node(root, &block)
        tops = @tops + orphans
        kept = large(tops).flat_map { |node| with_descendants(node) }.max_by(MOST_NODES) { |node| weight(node) }
        each_kept_in(tops, root, kept.to_h { |node| [node, true] }, &block)
      end

      private

      def orphans = @orphans.values.flatten.compact.flat_map(&:values)

      # The sending of a request's body follows, as a span beside it.
      def end_own_span(row)
        @args = row.fetch("args")
        @tops.concat(orphans)
        @orphans.clear
      end

      def unit?(row) = row["kind"] == "span" && row["start_ns"] == row["request_start_ns"] && (row["unit"] || @args.empty?)

      def large(nodes) = nodes.select { |node| node.ns >= @summary.fetch("duration_ns") * LEAST_SHARE }

      def with_descendants(node) = [node, *large(node.children.values).flat_map { |child| with_descendants(child) }]

      # Where there are too many, those go first that only pass their time on, as middleware does.
      def weight(node) = node.ns - large(node.children.values).sum(&:ns)

      def each_kept_in(nodes, parent, kept, &block)
        large(nodes).each { |node| each_kept_in(node.children.values, kept[node] ? yield(node, parent) : parent, kept, &block) }
      end
    end
  end
end

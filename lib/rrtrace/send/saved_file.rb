# frozen_string_literal: true

require "json"
require "open3"
require_relative "../programs"
require_relative "tree"

module Rrtrace
  class Send
    # What `rrtrace why` and `rrtrace dump` say of one file. So nothing is sent that those would not show.
    class SavedFile
      class Unreadable < Error; end

      KINDS = %w[span call c_call block lock load gc thread].freeze

      # `summary` is one of the units of `why --json`, and `origin` is any line that `dump` gave for its process.
      class Unit
        attr_reader :summary, :origin, :tree

        def initialize(summary)
          @summary = summary
          @origin = {}
          @tree = Tree.new(summary)
        end
      end

      def initialize(path)
        @path = File.expand_path(path)
      end

      def units
        raise Unreadable, "it is not a file" unless File.file?(@path)

        text = +""
        run("why", "--json", "--limit", "0") { |line| text << line }
        units = JSON.parse(text).fetch("units").map { |summary| Unit.new(summary) }
        by_start = units.to_h { |unit| [key_of(unit.summary), unit] }
        run("dump", "--with-file", "--no-stacks", "--kind", KINDS.join(",")) do |line|
          row = JSON.parse(line)
          unit = by_start[row.values_at("pid", "thread", "request_start_ns")] or next
          unit.origin.replace(row) if unit.origin.empty?
          unit.tree.add(row)
        end
        units.reject { |unit| unit.origin.empty? }
      end

      private

      # A trace with no request or job is one unit, and its lines name no request.
      def key_of(summary) = [summary["pid"], summary["thread"], (summary["start_ns"] unless summary["unit"] == "run")]

      # The commands also read what is left of a cut file, or of one that is still being written, and then warn.
      def run(command, *flags, &block)
        Open3.popen3(Programs.core, command, @path, *flags) do |input, output, errors, process|
          input.close
          said = Thread.new { errors.binmode.gets.tap { errors.read } }
          output.set_encoding(Encoding::UTF_8).each_line(&block)
          problem = said.value || ("`rrtrace #{command}` ended with #{process.value}" unless process.value.success?)
          raise Unreadable, String.new(problem, encoding: Encoding::UTF_8).scrub.chomp.sub(/\Arrtrace: (warning: .*?\.rrtrace: )?/, "") if problem
        end
      end
    end
  end
end

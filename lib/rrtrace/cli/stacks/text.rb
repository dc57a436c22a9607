# frozen_string_literal: true

module Rrtrace
  module CLI
    class Stacks
      # The threads for a reader. Those that are doing the same are listed together, and the stack of a Rails
      # request, which is mostly gems, is cut down to its top and the program's own frames.
      class Text
        TOP_FRAMES = 6

        def initialize(result, directory, all:)
          @result = result
          @directory = directory
          @threads = result[:threads].to_h { |thread| [thread[:thread], thread] }
          @all = all
        end

        def to_s
          alike = @threads.values.group_by { |thread| thread.values_at(:state, :waiting_for, :held_by, :stack) }.values
          alike = alike.partition { |threads| telling?(threads.first) }.flatten(1)
          paragraphs = [*@result[:note]&.then { |note| [[note]] }, *@result[:deadlocks].map { |cycle| deadlock(cycle) },
            *alike.map { |threads| [heading(threads), *frames(threads.first[:stack])] }]
          paragraphs.map { |lines| lines.map { |line| "#{Native.printable(line)}\n" }.join }.join("\n")
        end

        private

        # The rest are mostly the idle threads of a server and of its pools.
        def telling?(thread) = thread[:held_by] || thread[:state] == "running" || thread[:stack].any? { |frame| own?(frame) && frame["name"] != "<main>" }

        def deadlock(cycle)
          ["Deadlock:", *@threads.values_at(*cycle).map { |thread| "  #{thread[:name]} is #{doing(thread)}" }]
        end

        def heading(threads)
          times = threads.filter_map { |thread| thread[:for_ns] }.minmax.compact.map { |ns| Native.duration(ns) }.uniq
          "#{threads.map { |thread| thread[:name] }.join(", ")}: #{doing(threads.first, times.any? ? " #{times.join(" to ")}" : "")}"
        end

        def doing(thread, time = "")
          return "holding the GVL#{" for#{time}" unless time.empty?}" if thread[:state] == "running"

          "waiting#{time}#{" for #{thread[:waiting_for]}" if thread[:waiting_for]}#{", held by #{thread[:held_by]}" if thread[:held_by]}"
        end

        def frames(stack)
          stack.each_with_index.chunk { |frame, depth| @all || depth < TOP_FRAMES || own?(frame) }.flat_map do |shown, run|
            (shown || run.size < 3) ? run.map { |frame, _| line(frame) } : ["  (#{run.size} frames of gems and of Ruby)"]
          end
        end

        def own?(frame) = !frame["path"].nil? && Native.application?(frame["path"])

        def line(frame) = frame["path"] ? "  #{frame["name"]}  #{Native.short_path(frame["path"], @directory)}:#{frame["line"]}" : "  #{frame["name"]}"
      end
    end
  end
end

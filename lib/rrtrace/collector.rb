# frozen_string_literal: true

require_relative "extension"
require_relative "programs"

module Rrtrace
  # A collector process: the window, or the recorder that only writes a file. It waits for traced processes until
  # `release`, or, given an anchor, for as long as that process lives.
  class Collector
    attr_reader :address, :output

    class << self
      def launch(options, anchor: nil, title: $PROGRAM_NAME)
        flags = anchor ? ["--anchor", anchor.to_s] : [] #: Array[String]
        output = options.output
        return record(output, flags) if output && !options.live

        problem = window_problem(options)
        unless problem
          window = open_window(options, [*flags, "--title", title])
          return window if window.is_a?(Collector)
          problem = window
        end
        output ||= unused_path(title)
        record(output, flags).tap { Native.say("#{problem}; recording to #{output}") }
      end

      private

      def record(output, flags)
        collector = spawn([Programs::CORE, "record", *flags], output, output)
        collector.is_a?(Collector) ? collector : raise(Error, collector)
      end

      def window_problem(options)
        return if options.renderer == :browser
        return "there is no display" unless Programs.display?

        Programs.native_window_missing&.then { |reason| "cannot open a window: #{reason}" } if options.renderer
      end

      # With no output, the window keeps the trace in a file that has no name.
      def open_window(options, flags)
        scratch = File.join(ENV.fetch("TMPDIR") { Programs::WINDOWS ? ENV.fetch("TEMP", ".") : "/var/tmp" }, "rrtrace-#{Native.unique}") unless options.output
        flags += ["--renderer", options.renderer.to_s] if options.renderer
        options.listen_on&.then { |place| flags += ["--listen", place] }
        flags += ["--scratch"] if scratch
        window = spawn([Programs::VISUALIZER, "record", *flags], scratch || options.output.to_s, options.output)
        window.is_a?(Collector) ? window : "cannot open a window: #{window}"
      rescue Error => error
        scratch ? "cannot open a window: #{error.message}" : raise
      ensure
        Native.remove(scratch) if scratch && !(Programs::WINDOWS && window.is_a?(Collector)) # which removes it as it ends
      end

      # Returns the collector, or why it did not start.
      def spawn(command, file, output)
        status, address, hold = Native.launch(command, file, command[2] == "--anchor")
        collector = new(address, output, hold)
        Native.say("the window is at #{status.delete_prefix("ok ")}") if status.start_with?("ok http://")
        return collector if status.start_with?("ok")

        collector.release
        status.empty? ? "#{command.first} did not start (`rrtrace doctor` says why)" : status.strip
      end

      def unused_path(title)
        stem = "#{File.basename(title.scrub, ".*").gsub(/[^\w.]+/, "-").sub(/\A[-.]*/, "")[0, 60]}-#{Native.local_time}"
        path = File.absolute_path("#{stem}.rrtrace".delete_prefix("-"))
        Native.inode(path) ? "#{path.delete_suffix(".rrtrace")}-#{Native.unique}.rrtrace" : path
      end
    end

    def initialize(address, output, hold)
      @address = address
      @output = output
      @hold = hold
    end

    def release = @hold.close

    # For a command that could not be run, so that the collector does not also say that it started no Ruby.
    def cancel = Native.cancel_launch(@hold)

    # Turns readable when the collector has ended.
    def to_io = @io ||= IO.for_fd(@hold.fileno, autoclose: false)
  end
end

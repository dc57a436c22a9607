# frozen_string_literal: true

require_relative "always_on"
require_relative "options"

module Rrtrace
  # Saves what the flight recorder holds.
  module Flight
    # One run of a block, which is saved if it turns out slow.
    class Capture
      def initialize(slower_than, dir, name)
        slower_than = AlwaysOn.saving[:slower_than] if slower_than.nil? && AlwaysOn.running?
        unless slower_than.is_a?(Numeric) && slower_than.real? && !slower_than.to_f.nan? # steep:ignore NoMethod
          raise UsageError, "slower_than must be a number of seconds, not #{slower_than.inspect}"
        end

        @slower_than = slower_than
        @dir = Options.path(:dir, dir || AlwaysOn.saving[:dir])
        @name = name.to_s.b
        Rrtrace.start(mode: :flight)
        @from = Native.position
        @began = Native.now
      end

      # A failed save is said, not raised: it must not fail the work that it was watching.
      def finish
        seconds = Native.now - @began
        return unless seconds >= @slower_than && Session.flight?

        Flight.save("#{@dir}/#{file_name(seconds)}", from: @from)
      rescue Error => error
        Native.say(error.message)
      end

      private

      def file_name(seconds)
        "#{@name.gsub(/[^\w-]+/, "_")[0, 64]}-#{Native.local_time}-#{(seconds * 1000).round}ms-#{Native.unique}.rrtrace"
      end
    end

    # `from` is a Native.position, or nil for the whole buffer. The ending of `path` picks the format, and the file
    # appears whole or not at all. `max_bytes` caps the saved requests in its folder.
    def self.save(path, from:, max_bytes: nil)
      raise Error, "saving needs the flight recorder: call Rrtrace.start(mode: :flight) first" unless Session.flight?

      path = File.path(path)
      Native.read_thread_names
      problem = Native.save(path, from, max_bytes)
      problem ? raise(Error, "cannot save #{path}: #{problem}") : path
    end
  end
end

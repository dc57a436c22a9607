# frozen_string_literal: true

module Rrtrace
  class Rack
    # Decides which finished requests are saved, and saves them.
    class Saver
      def initialize(slower_than:, dir:, saves_per_minute:, max_bytes:)
        {slower_than:, saves_per_minute:, max_bytes:}.each do |key, value|
          raise UsageError, "#{key} must be a number, 0 or more, not #{value.inspect}" unless Numeric === value && value.real? && value >= 0
        end
        @slower_than = slower_than
        @dir = Options.path(:dir, dir)
        @max_bytes = max_bytes
        @rate_limit = RateLimit.new(saves_per_minute)
      end

      def slow?(seconds) = seconds >= @slower_than

      # The file's name holds nothing that a client chose. core/save/saved_requests.c knows its form.
      def finished(seconds, position)
        return unless slow?(seconds) && Session.flight? && @rate_limit.allow?

        Flight.save("#{@dir}/request-#{Native.utc_time}-#{Native.pid}-#{(seconds * 1000).round}ms.rrtrace", from: position, max_bytes: @max_bytes)
      rescue Error => error
        Rrtrace.say("a slow request was not saved: #{error.message}")
      end
    end
  end
end

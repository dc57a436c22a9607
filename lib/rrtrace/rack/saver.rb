# frozen_string_literal: true

module Rrtrace
  class Rack
    # Decides which finished requests are saved, and saves them.
    class Saver
      def initialize(settings)
        @slower_than, @dir, @max_bytes, per_minute = AlwaysOn.checked(settings).values_at(:slower_than, :dir, :max_bytes, :saves_per_minute)
        @rate_limit = RateLimit.new(per_minute)
      end

      def slow?(seconds) = seconds >= @slower_than

      # The file's name holds nothing that a client chose. core/save/saved_requests.c knows its form.
      def save(seconds, position)
        return unless Session.flight? && @rate_limit.allow?

        Flight.save("#{@dir}/request-#{Native.utc_time}-#{Native.pid}-#{(seconds * 1000).round}ms.rrtrace", from: position, max_bytes: @max_bytes)
      rescue Error => error
        Rrtrace.say("a slow request was not saved: #{error.message}")
      end
    end
  end
end

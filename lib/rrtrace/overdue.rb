# frozen_string_literal: true

require_relative "rate_limit"

module Rrtrace
  # Saves units that are still running after a set time, since a server's timeout may end the process before they
  # end. They have a rate of their own: slow units have often used up the other just when one hangs.
  module Overdue
    SECONDS = 10

    @rate_limit = RateLimit.new(0)

    class << self
      def watch(seconds, saver)
        dir, per_minute, max_bytes = saver.settings.values_at(:dir, :saves_per_minute, :max_bytes)
        return if per_minute < 1

        @rate_limit = RateLimit.new(per_minute)
        Native.watch_overdue(seconds, dir, per_minute, max_bytes)
      end

      # For the listener's thread. Returns the seconds until it should be called again, or nil for never.
      def save
        Native.claim_overdue_units.each { |unit| unit.saver&.save(unit, @rate_limit) }
        Native.until_overdue
      rescue => error # nothing here may reach the program
        Native.say("an overdue unit was not saved: #{error.message}")
        Native.until_overdue
      end
    end
  end
end

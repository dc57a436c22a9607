# frozen_string_literal: true

module Rrtrace
  class Rack
    # Allows so many saves in any minute. When a service is slow all its requests are, and saving them all
    # would make it slower.
    class RateLimit
      def initialize(per_minute)
        @per_minute = per_minute
        @times = []
        @lock = Mutex.new
      end

      def allow?(now = Native.now)
        @lock.synchronize do
          @times.shift while @times.any? && now - @times.first >= 60
          return false if @times.size + 1 > @per_minute
          @times << now
          true
        end
      end
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  # Allows so many saves in any minute. When a service is slow all its requests are, and saving them all would make
  # it slower.
  class RateLimit
    def initialize(per_minute)
      @per_minute = per_minute
      @times = []
      @lock = Mutex.new
    end

    # A signal handler may ask, and may not wait for a lock.
    def allow?(now = Native.now)
      locked = @lock.try_lock or return false
      @times.shift while @times.any? && now - @times.first >= 60
      return false if @times.size + 1 > @per_minute

      @times << now
      true
    ensure
      @lock.unlock if locked
    end
  end
end

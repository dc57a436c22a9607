# frozen_string_literal: true

require_relative "flight"
require_relative "options"
require_relative "rate_limit"
require_relative "save_hooks"
require_relative "thresholds"

module Rrtrace
  # Saves slow units into one folder, within the caps on their rate and on the disk.
  class Saver
    DEFAULTS = {slower_than: 0.5, dir: "tmp/traces", saves_per_minute: 10, max_bytes: 256 << 20, ignore: [], thresholds: {}, secret: nil}.freeze # steep:ignore UnannotatedEmptyCollection

    attr_reader :settings, :slower_than, :thresholds, :secret

    # Without `wait`, files are written by a thread of their own. The folder is made absolute, since the program may
    # change its own.
    def initialize(given, wait: true, rate_limit: nil)
      settings = DEFAULTS.merge(given)
      settings.slice(:slower_than, :saves_per_minute, :max_bytes).each { |key, value| Options.amount(key, value) }
      @secret = settings[:secret].then { |secret| secret unless secret == "" }
      raise UsageError, "secret must be a String" unless @secret.nil? || String === @secret

      @settings = settings.merge(dir: Options.path(:dir, settings[:dir]))
      @slower_than = settings[:slower_than].to_f
      @thresholds = Thresholds.new(@slower_than, settings[:thresholds], settings[:ignore])
      @rate_limit = rate_limit || RateLimit.new(settings[:saves_per_minute])
      @wait = wait
    end

    # One with some other settings. Its saves count towards this one's rate, unless it is given a rate of its own.
    def with(given)
      return self if given.empty?

      Saver.new(@settings.merge(given), wait: @wait, rate_limit: (@rate_limit unless given.key?(:saves_per_minute)))
    end

    # The unit may still be running. A failed save is said, not raised: it must not fail the work that it was watching.
    def save(unit, rate_limit = @rate_limit)
      return unless Session.flight? && rate_limit.allow?

      path = Flight.save("#{@settings[:dir]}/#{unit.file_name}", from: unit.position, max_bytes: @settings[:max_bytes], wait: @wait)
      SaveHooks.announce(path, unit)
    rescue Error => error
      Native.say("a slow #{unit.kind} was not saved: #{error.message}")
    end
  end
end

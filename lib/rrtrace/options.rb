# frozen_string_literal: true

require_relative "error"

module Rrtrace
  # What to trace and where to, checked and with the defaults filled in.
  class Options
    EVENTS = %i[calls c_calls blocks gc threads syscalls raises defines samples locks loads allocations counters].freeze
    CALL_EVENTS = %i[calls c_calls blocks].freeze
    KEYS = %i[output live events engine only except target watch renderer listen_on mode buffer sample_interval allocation_interval].freeze
    BUFFER_RANGE = (1..(16 << 30))
    INTERVAL_RANGE = (0.0001..10)

    attr_reader :output, :live, :events, :engine, :only, :except, :target, :watch, :renderer, :listen_on, :mode, :buffer, :sample_interval,
      :allocation_interval

    # Reads what `dump` wrote.
    def self.load(text) = new(**Marshal.load(text.unpack1("m0").to_s))

    # The path that was given for the option `key`, from the current folder.
    def self.path(key, value)
      File.absolute_path(value)
    rescue TypeError, ArgumentError, EncodingError
      raise UsageError, "#{key} must be a path, not #{value.inspect}"
    rescue SystemCallError
      raise Error, "#{key} is relative to a folder that has been deleted"
    end

    # A number of seconds, bytes or the like.
    def self.amount(what, value)
      return value if Numeric === value && value.real? && value >= 0

      raise UsageError, "#{what} must be a number, 0 or more, not #{value.inspect}"
    end

    def initialize(**given)
      unknown = given.keys - KEYS
      raise UsageError, "unknown option #{unknown.first}: the options are #{KEYS.join(", ")}" if unknown.any?

      @output = given[:output] && Options.path(:output, given[:output])
      @live = given[:live] ? true : false
      @only, @except, @target, @watch = %i[only except target watch].map { |key| strings(given[key]) }
      @engine = choice(:engine, given[:engine] || (probes_loaded? ? :probes : :hooks), %i[hooks probes])
      @events = given[:events] ? event_list(given[:events]) : default_events(given)
      @listen_on = given[:listen_on]&.to_s
      @renderer = (given[:renderer] || (:browser if listen_on))&.then { |name| choice(:renderer, name, %i[vulkan sdl browser]) }
      check_listen
      @mode = choice(:mode, given[:mode] || :stream, %i[stream flight])
      @buffer = bytes(given[:buffer] || (64 << 20))
      @sample_interval = seconds(given[:sample_interval] || 0.001)
      @allocation_interval = one_in(given[:allocation_interval] || 500)
      freeze
    end

    # Whether the VM's global call hooks are needed, which switch YJIT off for good.
    def call_hooks? = engine == :hooks && target.empty? && events.intersect?(CALL_EVENTS)

    def to_h = KEYS.to_h { |key| [key, public_send(key)] }

    # As text for an environment variable.
    def dump = [Marshal.dump(to_h)].pack("m0")

    private

    def check_listen
      return unless listen_on
      raise UsageError, "an address to listen on is for the browser renderer, not #{renderer}" unless renderer == :browser
      raise UsageError, "the address to listen on is HOST:PORT, not #{listen_on.inspect}" unless listen_on.to_s.b.match?(/\A[\w.:\[\]-]+:\d+\z/)
    end

    def probes_loaded? = Rrtrace.const_defined?(:Probes, false) && Rrtrace.const_get(:Probes).loaded?

    def default_events(given)
      unwanted = %i[blocks defines locks loads counters]
      unwanted << :samples unless given[:sample_interval]
      unwanted << :allocations unless given[:allocation_interval]
      unwanted << :c_calls if engine == :probes
      unwanted += CALL_EVENTS if target.any? || watch.any?
      (EVENTS - unwanted).freeze
    end

    def event_list(value)
      strings(value).flat_map { |item| item.b.split(",") }.map { |word| choice(:event, word.strip, EVENTS) }.uniq.freeze
    end

    def choice(what, value, allowed)
      allowed.find { |word| word.name == value.to_s } or
        raise UsageError, "unknown #{what} #{value.to_s.inspect}: choose from #{allowed.join(", ")}"
    end

    def strings(value) = [*value].map { |item| String.new(item.to_s).freeze }.freeze

    def seconds(value)
      number = Float(value, exception: false)
      return number if number && INTERVAL_RANGE.cover?(number)

      raise UsageError, "the sample interval must be from 0.0001 to 10 seconds, not #{value.inspect}"
    end

    def one_in(value)
      number = Integer(value.to_s, 10, exception: false)
      return number if number&.between?(1, 1_000_000)

      raise UsageError, "the allocation interval must be a whole number from 1 to 1,000,000, not #{value.inspect}"
    end

    def bytes(value)
      return value if value.is_a?(Integer) && BUFFER_RANGE.cover?(value)

      raise UsageError, "buffer must be a number of bytes up to 16 GiB, not #{value.inspect}"
    end
  end
end

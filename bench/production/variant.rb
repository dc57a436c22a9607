# frozen_string_literal: true

module Production
  # What is switched on in a measured process. Pieces of the production mode can be joined: "samples+gc".
  class Variant
    UNTRACED = %w[untraced again].freeze
    PEERS = %w[vernier stackprof datadog].freeze
    EVENTS = {"probes" => :calls, **%i[samples gc threads syscalls locks loads counters].to_h { |event| [event.name, event] }}.freeze
    PIECES = [*EVENTS.keys, "rack", "notifications"].freeze
    # A sample each millisecond, as in rrtrace. Datadog takes a hundred a second, and has no setting for more.
    INTERVAL_US = 1000

    def self.known?(name) = [*UNTRACED, *PEERS, "always_on"].include?(name) || (name.split("+") - PIECES).empty?

    attr_reader :name, :pieces

    def initialize(name)
      @name = name
      @pieces = (name == "always_on") ? PIECES : name.split("+") & PIECES
    end

    def traced? = pieces.any?

    def before_boot(only, dir)
      return unless traced?
      require "rrtrace"
      @rack_options = {}
      return Rrtrace.always_on(only:, slower_than: SLOWER_THAN, dir:) if name == "always_on"
      require "rrtrace/probes" if pieces.include?("probes")
      @rack_options = {slower_than: SLOWER_THAN, dir:}
      Rrtrace.start(mode: :flight, only:, events: EVENTS.slice(*pieces).values)
    end

    # Gives the application to serve.
    def after_boot(app)
      send(:"start_#{name}") if PEERS.include?(name)
      Rrtrace::Notifications.subscribe if pieces.include?("notifications")
      pieces.include?("rack") ? Rrtrace::Rack.new(app, **@rack_options) : app
    end

    # Ends another profiler, and tells how many samples it took.
    def samples
      case name
      when "stackprof" then StackProf.stop && StackProf.results[:samples]
      when "vernier" then Vernier.stop_profile.threads.sum { |_, thread| thread[:weights].sum }
      when "datadog" then Datadog.send(:components).profiler.send(:worker).stats.fetch(:cpu_sampled)
      end
    end

    private

    def start_stackprof
      require "stackprof"
      StackProf.start(mode: :wall, raw: true, interval: INTERVAL_US)
    end

    def start_vernier
      require "vernier"
      Vernier.start_profile(interval: INTERVAL_US)
    end

    # The profiler alone. Its settings are in the environment: see DatadogSink.
    def start_datadog
      require "datadog"
      Datadog::Profiling.start_if_enabled or abort "Datadog's profiler does not run: #{Datadog::Profiling.unsupported_reason}"
      Datadog::Profiling.wait_until_running(timeout_seconds: 60)
    end
  end
end

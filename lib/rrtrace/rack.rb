# frozen_string_literal: true

require_relative "../rrtrace"
require_relative "rack/body"
require_relative "rack/request"

module Rrtrace
  # Rack middleware that makes each request a span, and saves the trace of those that are slow.
  class Rack
    ON_DEMAND_PER_MINUTE = 60

    # It takes the keywords of Saver::DEFAULTS. Others are for Rrtrace.start, if nothing is started yet.
    def initialize(app, **options)
      @app = app
      saving = options.slice(*Saver::DEFAULTS.keys)
      @shared = AlwaysOn.running?
      @saver = AlwaysOn.saver&.with(saving) || Saver.new(saving)
      @on_demand = on_demand_saver
      start(options.except(*saving.keys)) unless AlwaysOn.switch == false
      Notifications.subscribe if AlwaysOn.running? && Object.const_defined?(:ActiveSupport)
    end

    def call(env)
      return @app.call(env) unless Rrtrace.started?

      request = Native.untraced { request_for(env) }
      request ? request.respond(@app) : @app.call(env)
    end

    private

    # Nil for one that is ignored, or is a unit already: config.ru may have this middleware as well as Rails.
    def request_for(env)
      return if @shared && Unit.current&.kind == :request
      return Request.new(env, @on_demand, 0.0) if @on_demand && demands_save?(env["HTTP_X_RRTRACE_SAVE"])

      slower_than = @saver.thresholds[env["PATH_INFO"]]
      Request.new(env, @saver, slower_than) if slower_than
    end

    def demands_save?(given) = String === given && ::Rack::Utils.secure_compare(given.b, @saver.secret.b) # steep:ignore

    # It has a rate of its own, since slow requests have often used up the other just when somebody is looking.
    def on_demand_saver
      return unless @saver.secret

      require "rack/utils"
      @saver.with({saves_per_minute: ON_DEMAND_PER_MINUTE, ignore: []})
    end

    # An exception's message may quote the request, so raises are recorded only when asked for.
    def start(options)
      events = options[:events] || (Options.new(**options).events - [:raises])
      Rrtrace.start(mode: :flight, **options, events:)
    end
  end
end

# frozen_string_literal: true

require_relative "../rrtrace"
require_relative "flight"
require_relative "rack/body"
require_relative "rack/folder"
require_relative "rack/rate_limit"
require_relative "rack/request"

module Rrtrace
  # Rack middleware that makes each request a span, and saves the trace of those that are slow.
  class Rack
    # Other keywords are for Rrtrace.start, if nothing is started yet.
    def initialize(app, slower_than: 0.5, dir: "tmp/traces", saves_per_minute: 10, max_bytes: 256 << 20, **options)
      {slower_than:, saves_per_minute:, max_bytes:}.each do |key, value|
        raise UsageError, "#{key} must be a number, 0 or more, not #{value.inspect}" unless Numeric === value && value.real? && value >= 0
      end
      @app = app
      @slower_than = slower_than
      @folder = Folder.new(dir, max_bytes)
      @rate_limit = RateLimit.new(saves_per_minute)
      start(options)
    end

    def call(env)
      return @app.call(env) unless Rrtrace.started?

      request = Native.untraced { Request.new(env) { |seconds, position| save(seconds, position) } }
      status, headers, body = request.respond { @app.call(env) }
      [status, headers, Native.untraced { Body.new(body, request) }]
    end

    private

    # An exception's message may quote the request, so raises are recorded only when asked for.
    def start(options)
      events = options[:events] || (Options.new(**options).events - [:raises])
      Rrtrace.start(mode: :flight, **options, events:)
    end

    def save(seconds, position)
      return unless seconds >= @slower_than && Session.flight? && @rate_limit.allow?

      @folder.add(seconds) { |path| Flight.save(path, from: position) }
    rescue => error
      Rrtrace.say("a slow request was not saved: #{error.message}")
    end
  end
end

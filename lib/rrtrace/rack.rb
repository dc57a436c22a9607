# frozen_string_literal: true

require_relative "../rrtrace"
require_relative "rack/body"
require_relative "rack/request"

module Rrtrace
  # Rack middleware that makes each request a span, and saves the trace of those that are slow.
  class Rack
    # It takes the keywords of Saver::DEFAULTS. Others are for Rrtrace.start, if nothing is started yet.
    def initialize(app, **options)
      @app = app
      saving = options.slice(*Saver::DEFAULTS.keys)
      @saver = AlwaysOn.saver&.with(saving) || Saver.new(saving)
      start(options.except(*saving.keys))
      Notifications.subscribe if AlwaysOn.running? && Object.const_defined?(:ActiveSupport)
    end

    def call(env)
      return @app.call(env) unless Rrtrace.started?

      Native.untraced { Request.new(env, @saver) }.respond(@app)
    end

    private

    # An exception's message may quote the request, so raises are recorded only when asked for.
    def start(options)
      events = options[:events] || (Options.new(**options).events - [:raises])
      Rrtrace.start(mode: :flight, **options, events:)
    end
  end
end

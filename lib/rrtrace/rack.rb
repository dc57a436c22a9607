# frozen_string_literal: true

require_relative "../rrtrace"
require_relative "flight"
require_relative "rack/body"
require_relative "rack/rate_limit"
require_relative "rack/request"
require_relative "rack/saver"

module Rrtrace
  # Rack middleware that makes each request a span, and saves the trace of those that are slow.
  class Rack
    # It takes the keywords of AlwaysOn::SAVING. Others are for Rrtrace.start, if nothing is started yet.
    def initialize(app, **options)
      @app = app
      @saver = Saver.new(AlwaysOn.saving(**options.slice(*AlwaysOn::SAVING.keys)))
      start(options.except(*AlwaysOn::SAVING.keys))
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

# frozen_string_literal: true

require_relative "../rrtrace"
require_relative "notifications/payload"

module Rrtrace
  # Turns ActiveSupport::Notifications into spans. A span has to nest in the call stack, which a subscriber's
  # separate start and finish calls do not, so this wraps `instrument` itself.
  module Notifications
    # ActiveSupport::Notifications.instrument skips the instrumenter when nobody listens to the event.
    module Unheard
      def instrument(name, payload = {})
        return super if !Notifications.wanted?(name) || notifier.listening?(name)
        Notifications.record(name, payload, block_given?) { super }
      end
    end

    module Heard
      def instrument(name, payload = {})
        return super unless Notifications.wanted?(name)
        Notifications.record(name, payload, block_given?) { super }
      end
    end
    private_constant :Unheard, :Heard

    @subscribed = false

    class << self
      # False if already subscribed.
      def subscribe
        return false if @subscribed

        events = load_active_support
        events.singleton_class.prepend(Unheard)
        events.const_get(:Instrumenter).prepend(Heard)
        @subscribed = true
      end

      # False if not subscribed.
      def unsubscribe
        before = @subscribed
        @subscribed = false
        before
      end

      def subscribed? = @subscribed

      # The rest is for the wrappers. Rails begins the names of its private events with "!".
      def wanted?(name)
        @subscribed && Rrtrace.started? && Native.untraced { (String === name || Symbol === name) && !name.start_with?("!") }
      end

      def record(name, payload, lasts, &event)
        unless lasts
          Rrtrace.mark(name, **Payload.args(name, payload))
          return yield
        end
        # A query that is still running should show its SQL. Other events learn their outcome as they go.
        return Rrtrace.span(name, **Payload.args(name, payload), &event) if name == Payload::SQL

        args = {} #: Hash[Symbol, untyped]
        Native.span_with_late_args(name, args) do
          yield
        rescue Exception => error # standard:disable Lint/RescueException -- timeouts are often no StandardError
          args[:error] = error.class
          raise
        ensure
          Native.untraced { args.update(Payload.args(name, payload)) }
        end
      end

      private

      def load_active_support
        require "active_support"
        Object.const_get("ActiveSupport::Notifications")
      rescue LoadError => error
        raise Error, "Rrtrace::Notifications needs the activesupport gem: #{error.message}"
      end
    end
  end
end

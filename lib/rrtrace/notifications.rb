# frozen_string_literal: true

require_relative "../rrtrace"

module Rrtrace
  # Turns ActiveSupport::Notifications into spans. The work for each event is done by the extension.
  module Notifications
    @subscribed = false

    class << self
      # False if already subscribed. Without `all`, minor events that nobody listens to are left out.
      def subscribe(all: !AlwaysOn.running?)
        return false if @subscribed

        events = load_active_support
        events.singleton_class.prepend(Native::Notifications)
        events.const_get(:Instrumenter).prepend(Native::Instrumenter)
        Native.want_events(true, all)
        @subscribed = true
      end

      # False if not subscribed.
      def unsubscribe
        before = @subscribed
        Native.want_events(false, false)
        @subscribed = false
        before
      end

      def subscribed? = @subscribed

      private

      def load_active_support
        require "active_support"
        Object.const_get("ActiveSupport::Notifications")
      rescue LoadError => error
        raise Error, "Rrtrace::Notifications needs the activesupport gem: #{error.message}"
      end

      # The extension calls these two. An application may put anything in a payload, and that must not fail its event.
      def describe_job(job)
        {job: job.class, queue: job.queue_name, job_id: job.job_id} if job
      rescue
        nil
      end

      def adapter_name(connection)
        connection.adapter_name.to_s if connection.respond_to?(:adapter_name)
      rescue
        nil
      end
    end
  end
end

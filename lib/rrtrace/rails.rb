# frozen_string_literal: true

require "rails"
require_relative "../rrtrace"
require_relative "rails/own_code"
require_relative "rails/settings"

module Rrtrace
  # The production mode for a Rails application, with its settings in config.rrtrace.
  module Rails
    # steep:ignore:start
    class Railtie < ::Rails::Railtie
      railtie_name "rrtrace"
      config.rrtrace = Settings.new
    end
    # steep:ignore:end

    # Rake tasks that are a queue's worker.
    WORKERS = %w[jobs:work jobs:workoff resque:work solid_queue:start].freeze

    class << self
      def start(app)
        settings = app.config.rrtrace
        return unless wanted?(settings) && record(app, settings)

        require_relative "active_job"
        require_relative "sidekiq" if Object.const_defined?(:Sidekiq) && ::Sidekiq.respond_to?(:configure_server) # steep:ignore UnknownConstant
        watch_libraries
        app.config.middleware.unshift(Rack)
        keep_groups_of_failures
        Rrtrace.on_save { |path, summary| ::Rails.logger&.info("rrtrace: #{summary} Saved in #{path}") } if settings.log # steep:ignore UnknownConstant
      end

      def watch_libraries
        Notifications.subscribe(all: false)
        Libraries.attach
      end

      private

      def wanted?(settings)
        asked = [AlwaysOn.switch, settings.enabled].compact
        asked.fetch(0) { !::Rails.env.test? && (Rrtrace.started? || !(::Rails.const_defined?(:Console, false) || rake_task?)) } # steep:ignore UnknownConstant
      end

      # A wrong setting stops the boot. A machine that has no room for the recorder must not.
      def record(app, settings)
        Rrtrace.always_on(**settings.for_always_on(app), **engine(app)) unless Rrtrace.started?
        true
      rescue Error => error
        raise if UsageError === error

        Rrtrace.say("the application is not traced: #{error.message}")
        false
      end

      # The controller of an error page would otherwise take the place of the one that failed.
      def keep_groups_of_failures
        ::ActionDispatch::DebugExceptions.register_interceptor do |request, _error| # steep:ignore UnknownConstant
          request.env["rrtrace.group"] ||= Native.request_group(request.env)
        end
      end

      def rake_task?
        tasks = defined?(::Rake.application) ? ::Rake.application.top_level_tasks : [] # steep:ignore
        tasks.any? && !tasks.intersect?(WORKERS)
      end

      # Like Bootsnap's, the cache is in the application's folder: a server's home is often read-only.
      def engine(app)
        require_relative "probes"
        tmp = app.root.join("tmp")
        Probes::Cache.default_folder = "#{tmp}/cache/rrtrace" if (tmp.exist? ? tmp : app.root).writable?
        {}
      rescue Error => error
        Rrtrace.say("the application's methods are sampled, not timed: #{error.message}")
        {engine: :hooks, events: AlwaysOn::EVENTS - [:calls]}
      end
    end

    # After config/initializers, which may hold settings, and before anything in app/ can load. A railtie's own
    # initializer would have to say `after:`, and Rails then moves other gems' initializers about.
    ::Rails::Application::Finisher.initializer("rrtrace.start", before: :setup_main_autoloader) { |app| Rails.start(app) } # steep:ignore

    AlwaysOn.intended = true

    # A boot that is being traced shows its initializers.
    watch_libraries if Rrtrace.started? && AlwaysOn.switch != false
  end
end

# frozen_string_literal: true

require_relative "libraries/connection_pools"
require_relative "libraries/initializers"
require_relative "libraries/net_http"
require_relative "libraries/open_telemetry"

module Rrtrace
  # Spans for libraries that announce nothing themselves. Each gets a module in front of one of its classes, once the
  # program has loaded that class. None is ever loaded from here.
  module Libraries
    @waiting = {
      %i[Net HTTP] => NetHttp,
      %i[ActiveRecord ConnectionAdapters ConnectionPool Queue] => ActiveRecordPool,
      %i[ConnectionPool TimedStack] => GemPool,
      %i[Rails Initializable Initializer] => Initializers,
      %i[OpenTelemetry SDK Trace Tracer] => OpenTelemetry
    }.freeze
    @files = nil

    class << self
      # From now on, each unit's start looks for libraries that have been loaded since.
      def attach
        @files = $LOADED_FEATURES.size
        @waiting = @waiting.reject { |names, patch| loaded(names)&.then { |host| host.frozen? || host.prepend(patch) } }.freeze
      end

      def attached? = !@files.nil?

      def unit_begins(unit)
        files = @files or return
        attach unless files == $LOADED_FEATURES.size
        OpenTelemetry.join_current(unit)
      end

      private

      def loaded(names)
        names.inject(Object) do |scope, name|
          return nil unless scope.const_defined?(name, false) && !scope.autoload?(name, false)

          scope.const_get(name, false).then { |found| (Module === found) ? found : (return nil) }
        end
      end
    end
  end
end

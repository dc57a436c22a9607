# frozen_string_literal: true

module Rrtrace
  module Rails
    # config.rrtrace. A misspelt setting fails where it is written.
    class Settings
      HEALTH_CHECKS = %w[/up /health /healthz /healthcheck /health_check /livez /readyz].freeze
      ASSETS = %w[/assets /packs /vite /favicon.ico].freeze
      PASSED_ON = [*Saver::DEFAULTS.keys, :listen, :overdue_after, *(Options::KEYS - %i[output live renderer listen_on mode engine])].freeze

      attr_accessor :enabled, :own, :log, *PASSED_ON

      def initialize
        @enabled = nil
        @own = []
        @log = true
        @slower_than, @dir, @saves_per_minute, @max_bytes = Saver::DEFAULTS.values_at(:slower_than, :dir, :saves_per_minute, :max_bytes)
        @overdue_after = Overdue::SECONDS
        @ignore = [*HEALTH_CHECKS, *ASSETS, :streams]
        @thresholds = {}
        @events = AlwaysOn::EVENTS.dup
      end

      def for_always_on(app)
        given = PASSED_ON.to_h { |key| [key, public_send(key)] }.compact
        prefix = app.config.assets.prefix if app.config.respond_to?(:assets) && [*ignore].include?("/assets")
        own_code = [*(only || OwnCode.of_application(app.root)), *[*own].map { |item| OwnCode.of(item, app.root) }]
        given.merge(overdue_after:, only: own_code, dir: app.root.join(dir || Saver::DEFAULTS[:dir]), ignore: [*ignore, *prefix.presence])
      end

      # Pages about errors show Rails's configuration.
      def inspect = "#<#{self.class} #{PASSED_ON.to_h { |key| [key, (key == :secret && secret) ? "[FILTERED]" : public_send(key)] }.compact}>"
    end
  end
end

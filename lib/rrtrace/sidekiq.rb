# frozen_string_literal: true

require "sidekiq"
require_relative "job"

module Rrtrace
  # Sidekiq's server middleware, which makes each job a unit.
  class Sidekiq
    # Sidekiq 8 counts in whole milliseconds, and earlier ones in seconds.
    def self.seconds(time)
      case time
      when Integer then time / 1000.0
      when Float then time
      end
    end

    # Unless the application has started a trace of its own by now, or has chosen not to.
    def self.start
      Rrtrace.always_on unless Rrtrace.started? || AlwaysOn.intended
      Notifications.subscribe if AlwaysOn.running? && Object.const_defined?(:ActiveSupport)
    rescue Error => error
      Rrtrace.say(error.message)
    end

    def call(_worker, job, queue, &block)
      Job.run((job["wrapped"] || job["class"]).to_s, queue:, id: job["jid"], due: Sidekiq.seconds(job["enqueued_at"]), &block)
    end
  end
end

# steep:ignore:start
Sidekiq.configure_server do |config|
  config.server_middleware { |chain| chain.prepend(Rrtrace::Sidekiq) }
  config.on(:startup) { Rrtrace::Sidekiq.start }
end
# steep:ignore:end

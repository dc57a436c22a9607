# frozen_string_literal: true

require "sidekiq"
require "sidekiq/rails"

Rails.application.configure do
  config.enable_reloading = true
  config.log_level = :info
  config.active_job.queue_adapter = :sidekiq
  config.rrtrace.overdue_after = 1
  config.rrtrace.max_bytes = Integer(ENV.fetch("MAX_BYTES"))
end

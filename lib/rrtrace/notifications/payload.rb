# frozen_string_literal: true

require_relative "sql"

module Rrtrace
  module Notifications
    # What a trace keeps of an event's payload. Payloads hold parameters, cache keys and mail, so only keys
    # that are known to be harmless are taken.
    module Payload
      SQL = "sql.active_record"

      # By the last part of the event's name.
      KEYS = {
        "active_record" => %i[name cached class_name record_count],
        "action_view" => %i[identifier layout count cache_hit],
        "action_controller" => %i[controller action method format status],
        "action_dispatch" => %i[middleware],
        "action_mailer" => %i[mailer action],
        "action_cable" => %i[channel_class action],
        "active_storage" => %i[service],
        "active_support" => %i[store hit]
      }.freeze

      class << self
        def args(name, payload) = Native.untraced { read(name, payload) }

        private

        def read(name, payload)
          return {} unless Hash === payload
          library = name.to_s.rpartition(".").last
          return job(payload[:job]) if library == "active_job"
          args = payload.slice(*KEYS[library]).compact
          (name == SQL) ? {sql: Sql.without_values(payload[:sql], mysql: mysql?(payload[:connection])), **args} : args
        rescue
          # An application may put anything in a payload, and that must not fail its event.
          {}
        end

        def job(job) = job ? {job: job.class, queue: job.queue_name, job_id: job.job_id} : {}

        def mysql?(connection) = connection.respond_to?(:adapter_name) && connection.adapter_name.match?(/mysql|trilogy|maria/i)
      end
    end
  end
end

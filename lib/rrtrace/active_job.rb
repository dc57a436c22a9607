# frozen_string_literal: true

require_relative "job"

module Rrtrace
  # Makes each run of an Active Job a unit, whatever its queue's adapter.
  module ActiveJob
    # A job whose queue is a block has none until it is enqueued.
    def self.describe(job)
      queue = job.instance_variable_get(:@queue_name)
      {queue: (queue unless Proc === queue), id: job.job_id, due: job.enqueued_at && [job.enqueued_at, job.scheduled_at].grep(Time).max&.to_f}
    end

    def perform_now
      return super unless Native.recording?

      Job.run(Native.untraced { self.class.name || "(anonymous job)" }, **Native.untraced { ActiveJob.describe(self) }) { super }
    end
  end
end

require "active_support/lazy_load_hooks"
ActiveSupport.on_load(:active_job) { prepend Rrtrace::ActiveJob } # steep:ignore

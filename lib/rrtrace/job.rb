# frozen_string_literal: true

require_relative "../rrtrace"

module Rrtrace
  # One run of a background job. Its arguments are never looked at.
  class Job < Unit
    # Runs the block as a job, and returns its value. `due` is when it could first have run, in seconds since 1970. A job
    # that runs inside another unit, such as Active Job's inside Sidekiq's, is a part of that one.
    def self.run(name, queue:, id:, due:, &block)
      job, args = Native.untraced do
        saver = AlwaysOn.saver || own_saver if Rrtrace.started? && !Unit.current
        slower_than = saver&.thresholds&.[](name) or next
        queued_ns = due && ([Native.wall_time - due, 0].max * 1e9).round
        [new(:job, name, name, saver, slower_than), {job: name, queue:, job_id: id, queued_ns:}.compact]
      end
      job ? job.run(args, &block) : yield
    end

    private_class_method def self.own_saver = @saver ||= Saver.new({})
  end
end

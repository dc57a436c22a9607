# frozen_string_literal: true

# For traced programs. `Settle.wait` returns once every other native thread is asleep in the kernel. Ruby reports a
# thread as stopped or dead before that: before it has made its blocking call, or has told the hooks of its exit.
# Ruby 4.0 can also crash if the process exits in that moment; see "M:N threads" in docs/limits.md.
module Settle
  # One look is not taken at one instant, so it counts only if no thread has run by the next.
  def self.wait
    sleep 0.001 until (seen = look) && seen == look
  end

  def self.look
    others = Dir.children("/proc/self/task") - [Process.pid.to_s]
    statuses = others.map { |id| File.binread("/proc/self/task/#{id}/status") }
    statuses.map { |status| status.scan(/ctxt_switches.*/) } if statuses.all?(/^State:\sS/)
  rescue Errno::ENOENT, Errno::ESRCH
    nil # a thread has just gone
  end
end

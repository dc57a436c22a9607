# frozen_string_literal: true

require "etc"
require "tempfile"

# Runs checks as processes, one for each core. Tasks named `...:jobs` add to the queue, so that one run keeps
# all cores busy to its end and closes with a single count. Output is shown only for what fails.
module Jobs
  WIDTH = Integer(ENV.fetch("JOBS", Etc.nprocessors.clamp(1, 8)))
  TIME_LIMIT = 600

  Job = Struct.new(:label, :env, :command, :options, :quiet, :time_limit)
  Count = Struct.new(:passed, :failed, :skipped)

  @queue = []
  @printing = Mutex.new

  class << self
    # Adding the same label again does nothing. A quiet job is not listed when it passes.
    def add(label, *command, env: {}, quiet: false, time_limit: TIME_LIMIT, **options)
      @queue << Job.new(label, env, command, options, quiet, time_limit) if @queue.none? { |job| job.label == label }
    end

    def run
      abort "There is nothing to run." if @queue.empty?
      $stdout.sync = true
      pending = Queue.new(@queue.slice!(0..)).close
      workers = Array.new(WIDTH) { Thread.new { work_through(pending) } }
      conclude(workers.flat_map(&:value))
    end

    private

    def work_through(pending)
      results = []
      while (job = pending.pop)
        results << [job, perform(job)]
      end
      results
    end

    def perform(job)
      began = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      output, success = capture(job)
      count = count_in(output, success)
      seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) - began
      @printing.synchronize do
        line = format("%6.1f s  %s", seconds, job.label)
        puts(count.failed.zero? ? "ok   #{line}" : ["FAIL #{line}", output.gsub(/^/, "    | ")]) unless job.quiet && count.failed.zero?
      end
      count
    end

    # Output goes to a file, since a pipe would stay open in whatever the job leaves running.
    def capture(job)
      Tempfile.create("rrtrace-job") do |log|
        waiter = Process.detach(Process.spawn(job.env, *job.command, :in => File::NULL, [:out, :err] => log, **job.options))
        late = !waiter.join(job.time_limit)
        Process.kill(:KILL, waiter.pid) if late
        status = waiter.value
        ending = late ? "killed after #{job.time_limit} s\n" : "#{status}\n"
        [File.read(log.path, encoding: "UTF-8").scrub + ending, status.success?]
      end
    rescue SystemCallError => e
      ["#{e.message}; bin/setup installs what the checks need", false]
    end

    # A test program gives its own count; any other job counts as one. Running no test is a failure.
    def count_in(output, success)
      if (line = output.scan(/^(\d+) runs, \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips/).last)
        runs, failures, errors, skipped = line.map(&:to_i)
        count = Count.new(runs - failures - errors - skipped, failures + errors, skipped)
      elsif (line = output.scan(/^(\d+) passed, (\d+) failed$/).last)
        count = Count.new(*line.map(&:to_i), 0)
      else
        count = Count.new(success ? 1 : 0, 0, 0)
      end
      count.failed = 1 if count.failed.zero? && (!success || count.sum.zero?)
      count
    end

    def conclude(results)
      failed = results.reject { |_, count| count.failed.zero? }
      puts "", "Failed:", failed.map { |job, _| "  #{job.label}" }.sort if failed.any?
      total = Count.new(*results.map { |_, count| count.to_a }.transpose.map(&:sum))
      puts "", "#{total.passed} passed, #{total.failed} failed#{", #{total.skipped} skipped" if total.skipped.positive?}"
      exit false if failed.any?
    end
  end
end

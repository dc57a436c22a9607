# frozen_string_literal: true

# A Rails application with the one line in its Gemfile, on Ruby 4.0 with YJIT, under clustered puma and Sidekiq.
# Requests and jobs fork, compact, time out and are saved. Meanwhile the code is reloaded, every process is attached
# to, and one worker is killed again and again. SECONDS sets the length: ten minutes, unless QUICK=1.
# RRTRACE_ENABLED=0 runs the same untraced, to show how much of the growth in memory is the application's own.
require_relative "support/bench"
require_relative "soak/client"
require_relative "soak/shop"

class Soak
  CLIENTS = 4
  MEMORY_ROWS = 10
  TRACED = ENV["RRTRACE_ENABLED"] != "0"
  # Each client, and each job that it has left, may have a socket, a pipe or a file open at any moment.
  PASSING_DESCRIPTORS = 2 * CLIENTS

  Reading = Struct.new(:seconds, :buffer, :memory, :descriptors)

  def initialize(seconds)
    @seconds = seconds
    @shop = Shop.new
    @kills, @looks = [], []
  end

  def run
    @shop.start
    @victim = @shop.worker(1)
    @watched = {"a worker" => @shop.worker(0), "Sidekiq" => @shop.sidekiq}
    @readings = @watched.transform_values { [] }
    requests = load_and_disturb
    jobs = requests.select { |request| request.job && !request.failure }.map(&:number)
    wrong_jobs = wrong_among(jobs)
    Bench.target("servers that did not end well", @shop.stop.size, at_most: 0)
    report_work(requests, jobs, wrong_jobs)
    report_traces if TRACED
    @readings.each { |name, readings| report_resources(name, readings) }
  ensure
    @shop.stop
  end

  private

  def now = Bench.now

  def load_and_disturb
    @began = now
    deadline = @began + @seconds
    clients = Array.new(CLIENTS) { |first| Thread.new { Client.new(@shop.port, first.step(by: CLIENTS)).run(deadline) } }
    disturb while now < deadline
    clients.flat_map(&:value)
  end

  def disturb
    step = (@seconds / 80.0).clamp(0.5, 10)
    @watched.each_value do |pid|
      attach(pid) { sleep step }
      look_at_stacks(pid) if TRACED
    end
    attach(@victim, "--events", "allocations") { sleep(step) && kill_victim }
    @shop.edit
    sleep step
    @watched.each { |name, pid| @readings[name] << reading_of(pid) }
  end

  def rrtrace(*arguments) = Bench.ruby(Bench::EXE, *arguments)

  def look_at_stacks(pid)
    command = rrtrace("stacks", pid.to_s)
    @looks << system(command.env, *command.argv, out: File::NULL, unsetenv_others: true)
  end

  # The buffer is the process's only shared memory. It has a fixed size, but Sidekiq takes many minutes to fill it.
  def reading_of(pid)
    all, buffer = %w[VmRSS RssShmem].map { |field| Measure.bytes(field, pid) }
    Reading.new((now - @began).round, buffer, all - buffer, Dir.children("/proc/#{pid}/fd").size)
  end

  def attach(pid, *flags)
    return yield unless TRACED
    file = Bench.path("attached.rrtrace")
    FileUtils.rm_f(file)
    attached = @shop.launch(rrtrace("attach", pid.to_s, "-o", file, *flags))
    @shop.wait_for("an attach") { File.size?(file) }
    yield
    @looks << readable?(file) if @shop.interrupt(attached)
  end

  def kill_victim
    began = now
    Process.kill(:KILL, @victim)
    @kills << (began..now + 0.1)
    @victim = @shop.worker(1, other_than: @victim)
  end

  def readable?(file) = system(Bench::CORE, "report", file, out: File::NULL)

  def wrong_among(jobs)
    limit = now + 30
    sleep 0.1 until (jobs - @shop.finished_jobs.keys).empty? || now > limit
    answers = @shop.finished_jobs
    jobs.count { |number| answers[number] != number**2 }
  end

  # A worker that is killed takes the requests that it was serving with it, traced or not.
  def report_work(requests, jobs, wrong_jobs)
    killed, failed = requests.select(&:failure).partition { |request| @kills.any? { |kill| request.began <= kill.end && request.ended >= kill.begin } }
    editions = requests.filter_map(&:edition).uniq.size
    Bench.table("Soak, #{@seconds} s", %w[what measured], {
      "requests" => requests.size, "jobs" => jobs.size, "edits of the code" => @shop.edition - 1, "attaches and looks at stacks" => @looks.size,
      "workers killed" => @kills.size, "requests lost with a killed worker" => killed.size,
      **failed.map { |request| "failed, #{request.failure}" }.tally
    }.to_a)
    Bench.target("failed requests, apart from those of killed workers", failed.size, at_most: 0)
    Bench.target("jobs with no answer or a wrong one", wrong_jobs, at_most: 0)
    Bench.target("editions of the code that answered", editions, at_least: @shop.edition - 1)
  end

  def report_traces
    saved = Dir[Bench.path("tmp/traces/*.rrtrace")]
    complaints = @shop.log.lines.grep(/\[BUG\]|rrtrace: .*(cannot|not saved|failed)/)
    warn complaints.uniq.first(10)
    Bench.target("crashes and failed saves in the log", complaints.size, at_most: 0)
    Bench.target("attaches and looks that failed", @looks.count(&:!), at_most: 0)
    Bench.target("saved traces that cannot be read", saved.count { |file| !readable?(file) }, at_most: 0)
    %w[request job child].each { |kind| Bench.target("saves of a #{kind}", saves_of(kind, saved), at_least: 1) }
    Bench.target("the folder's size, against its cap", saved.sum { |file| File.size(file) }.fdiv(Shop::MAX_BYTES), at_most: 1.0)
  end

  # The cap removes old files, and a child that ends at once writes no line in the log.
  def saves_of(kind, saved) = (File.read(Bench.path("log/production.log")).scan(/Saved in (\S+)/).flatten | saved).count { |file| File.basename(file).start_with?("#{kind}-") }

  # The first quarter is for the heap to fill.
  def report_resources(name, readings)
    rows = readings.each_slice(readings.size.fdiv(MEMORY_ROWS).ceil).map(&:last)
    Bench.table("#{name.capitalize}, which lived throughout", ["seconds", "buffer", "other memory", "descriptors"],
      rows.map { |row| [row.seconds, Bench.megabytes(row.buffer), Bench.megabytes(row.memory), row.descriptors] })
    Bench.target("#{name}'s buffer, in MB", readings.map(&:buffer).max / 1e6, at_most: 14)
    early, late = [1, 3].map { |quarter| readings[readings.size * quarter / 4, [readings.size / 4, 1].max] }
    Bench.target("#{name}'s other memory, last quarter against second", late.map(&:memory).max.fdiv(early.map(&:memory).max), at_most: 1.1)
    Bench.target("descriptors that #{name} gained in that time", late.map(&:descriptors).min - early.map(&:descriptors).min, at_most: PASSING_DESCRIPTORS)
  end
end

Soak.new(Integer(ENV.fetch("SECONDS") { Bench.size(600, 3) })).run

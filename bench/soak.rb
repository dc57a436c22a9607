# frozen_string_literal: true

# Clustered puma under steady load on loopback, with the flight recorder, saves, attaches and killed workers.
# SECONDS sets the length: ten minutes, unless QUICK=1. One worker is never killed, and its memory is watched.
require "net/http"
require_relative "support/bench"

class Soak
  CLIENTS = 4
  PAUSE = 0.02
  MAX_BYTES = 1 << 20

  APP = <<~RUBY
    require "rrtrace"
    fib = ->(n) { (n < 2) ? n : fib.call(n - 1) + fib.call(n - 2) }
    use Rrtrace::Rack, slower_than: 0.05, dir: "traces", saves_per_minute: 60, max_bytes: #{MAX_BYTES}, buffer: 4 << 20
    run(lambda do |env|
      sleep 0.06 if env["PATH_INFO"].end_with?("00")
      Rrtrace.span("work", path: env["PATH_INFO"]) { fib.call(10) + File.read("config.ru").size }
      [200, {}, [env["PATH_INFO"]].each]
    end)
  RUBY

  SERVER = <<~'RUBY'
    bind "tcp://127.0.0.1:0"
    workers 2
    threads 4, 4
    preload_app!
    before_worker_boot do |index|
      Rrtrace.listen
      File.write("worker#{index}.pid", Process.pid)
    end
  RUBY

  Request = Struct.new(:began, :ended, :failure)

  def initialize(seconds)
    @seconds = seconds
    @kills, @attaches, @memory, @fds = Array.new(4) { [] }
  end

  def run
    start_server
    @deadline = now + @seconds
    clients = Array.new(CLIENTS) { |number| Thread.new { send_requests(number) } }
    disturb while now < @deadline
    report(clients.flat_map(&:value))
  ensure
    stop(@server) if @server
  end

  private

  def now = Bench.now

  def launch(command, log)
    Process.spawn(command.env, *command.argv, :unsetenv_others => true, :chdir => Bench.path, :in => File::NULL, %i[out err] => [Bench.path(log), "a"])
  end

  def stop(pid)
    Process.kill(:INT, pid)
    Process.wait2(pid).last
  end

  def wait_for(what)
    limit = now + 60
    until (value = yield)
      abort "gave up waiting for #{what}:\n#{File.read(Bench.path("puma.log"))}" if now > limit
      sleep 0.05
    end
    value
  end

  def start_server
    {"config.ru" => APP, "puma.rb" => SERVER, "puma.log" => "", "worker0.pid" => "", "worker1.pid" => ""}.each { |name, text| File.write(Bench.path(name), text) }
    @server = launch(Bench.ruby("-e", 'load Gem.bin_path("puma", "puma")', "--", "-C", "puma.rb", gems: true), "puma.log")
    @port = Integer(wait_for("puma") { File.read(Bench.path("puma.log"))[%r{Listening on http://127.0.0.1:(\d+)}, 1] })
    @survivor, @victim = [0, 1].map { |index| wait_for("a worker") { worker(index) } }
  end

  def worker(index) = Integer(File.read(Bench.path("worker#{index}.pid")), exception: false)

  def send_requests(client)
    requests = []
    while now < @deadline
      began = now
      failure = failure_of("/#{client}/#{requests.size}")
      requests << Request.new(began, now, failure)
      sleep PAUSE
    end
    requests
  end

  def failure_of(path)
    response = Net::HTTP.start("127.0.0.1", @port, nil, max_retries: 0, read_timeout: 20) { |http| http.get(path) }
    "status #{response.code}: #{response.body[0, 80].inspect}" unless response.code == "200" && response.body == path
  rescue => error
    error.class.name
  end

  # Every other attach is to the worker that is then killed, with the collector still attached.
  def disturb
    step = (@seconds / 60.0).clamp(0.5, 10)
    attach(@survivor, step) { nil }
    attach(@victim, step) { kill_victim }
    sleep step
    @memory << File.read("/proc/#{@survivor}/status")[/^VmRSS:\s*(\d+)/, 1].to_i * 1024
    @fds << Dir.children("/proc/#{@survivor}/fd").size
  end

  def attach(pid, seconds)
    file = Bench.path("attached.rrtrace")
    FileUtils.rm_f(file)
    attached = launch(Bench.ruby(Bench::EXE, "attach", pid.to_s, "-o", file), "attach.log")
    wait_for("an attach") { File.size?(file) }
    sleep seconds
    yield
    stop(attached)
    @attaches << readable?(file)
  end

  def kill_victim
    began = now
    Process.kill(:KILL, @victim)
    @kills << (began..now + 0.1)
    @victim = wait_for("a new worker") { worker(1).then { |pid| pid if pid != @victim } }
  end

  def readable?(file) = system(Bench::CORE, "report", file, out: File::NULL)

  # A worker that is killed takes the requests that it was serving with it, traced or not.
  def report(requests)
    killed, failed = requests.select(&:failure).partition { |request| @kills.any? { |kill| request.began <= kill.end && request.ended >= kill.begin } }
    sleep 1
    saved = Dir[Bench.path("traces/*.rrtrace")]
    # The first quarter is for the buffer and the heap to fill.
    early, late = [1, 3].map { |quarter| @memory[@memory.size * quarter / 4, [@memory.size / 4, 1].max].max }
    Bench.table("Soak, #{@seconds} s", %w[what measured], {
      "requests" => requests.size, "workers killed" => @kills.size, "requests lost with a killed worker" => killed.size,
      "other failures" => failed.map(&:failure).tally.map { |failure, count| "#{count} × #{failure}" }.join(", ").then { |text| text.empty? ? "none" : text },
      "attaches" => @attaches.size, "traces in the folder" => saved.size,
      "a worker's memory, second quarter" => Bench.megabytes(early), "the same, last quarter" => Bench.megabytes(late),
      "its descriptors, fewest and most" => @fds.minmax.join(", ")
    }.to_a)
    Bench.target("failed requests, apart from those of killed workers", failed.size, at_most: 0)
    Bench.target("a worker's memory, last quarter against second", late.fdiv(early), at_most: 1.1)
    Bench.target("traces that cannot be read", @attaches.count(&:!) + saved.count { |file| !readable?(file) }, at_most: 0)
    Bench.target("saved traces", saved.size, at_least: 1)
    Bench.target("the folder's size, against its cap", saved.sum { |file| File.size(file) }.fdiv(MAX_BYTES), at_most: 1.0)
  end
end

Soak.new(Integer(ENV.fetch("SECONDS") { Bench.size(600, 3) })).run

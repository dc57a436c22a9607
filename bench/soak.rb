# frozen_string_literal: true

# The blog in bench/rails in the production mode, on Ruby 4.0 with YJIT, under clustered puma and steady load on
# loopback, with saves, attaches and killed workers.
# SECONDS sets the length: ten minutes, unless QUICK=1. One worker is never killed, and its memory is watched.
require "net/http"
require_relative "support/bench"
require_relative "support/solidus"

class Soak
  CLIENTS = 4
  PAUSE = 0.02
  MAX_BYTES = 1 << 20

  BLOG = File.join(__dir__, "rails")
  MEMORY_ROWS = 10

  APP = <<~RUBY
    require "rrtrace"
    Rrtrace.always_on(only: #{"#{BLOG}/app/**/*".dump}, slower_than: 0.2, dir: "traces", saves_per_minute: 60, max_bytes: #{MAX_BYTES})
    require #{"#{BLOG}/config/environment".dump}
    ActiveRecord::Base.connection_pool.disconnect!
    Rrtrace::Notifications.subscribe
    use Rrtrace::Rack
    run(lambda do |env|
      sleep 0.2 if env["QUERY_STRING"] == "slow"
      Blog.call(env)
    end)
  RUBY

  SERVER = <<~'RUBY'
    bind "tcp://127.0.0.1:0"
    workers 2
    threads 4, 4
    preload_app!
    before_worker_boot { |index| File.write("worker#{index}.pid", Process.pid) }
  RUBY

  Request = Struct.new(:began, :ended, :failure)

  def initialize(seconds)
    @seconds = seconds
    @kills, @attaches, @times, @memory, @fds = Array.new(5) { [] }
  end

  def run
    start_server
    @began = now
    @deadline = @began + @seconds
    clients = Array.new(CLIENTS) { Thread.new { send_requests } }
    disturb while now < @deadline
    report(clients.flat_map(&:value))
    report_memory
  ensure
    stop(@server) if @server
  end

  private

  def now = Bench.now

  def ruby(*arguments) = Bench.ruby(*arguments, on: Bench::Solidus.ruby, env: {**Bench::Solidus.gems, "RRTRACE_CACHE" => Bench.path("cache")})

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
    @server = launch(ruby("-rbundler/setup", "-e", 'load Gem.bin_path("puma", "puma")', "--", "-C", "puma.rb", "-e", "production"), "puma.log")
    @port = Integer(wait_for("puma") { File.read(Bench.path("puma.log"))[%r{Listening on http://127.0.0.1:(\d+)}, 1] })
    @survivor, @victim = [0, 1].map { |index| wait_for("a worker") { worker(index) } }
  end

  def worker(index) = Integer(File.read(Bench.path("worker#{index}.pid")), exception: false)

  def send_requests
    requests = []
    while now < @deadline
      began = now
      failure = failure_of(requests.size)
      requests << Request.new(began, now, failure)
      sleep PAUSE
    end
    requests
  end

  # Requests are for the list and for one post in turn, and one in a hundred is slow.
  def failure_of(number)
    post = number / 2 % 40 + 1
    path, expected = number.even? ? ["/posts#{"?slow" if (number % 100).zero?}", "<article>"] : ["/posts/#{post}", %({"id":#{post},)]
    response = Net::HTTP.start("127.0.0.1", @port, nil, max_retries: 0, read_timeout: 20) { |http| http.get(path) }
    "status #{response.code}: #{response.body[0, 80].inspect}" unless response.code == "200" && response.body.include?(expected)
  rescue => error
    error.class.name
  end

  # Every other attach is to the worker that is then killed, with the collector still attached.
  def disturb
    step = (@seconds / 60.0).clamp(0.5, 10)
    attach(@survivor, step) { nil }
    attach(@victim, step) { kill_victim }
    sleep step
    @times << (now - @began).round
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

  def report_memory
    rows = @times.zip(@memory.map { |bytes| Bench.megabytes(bytes) }, @fds)
    Bench.table("The worker that lived throughout", %w[seconds memory descriptors], rows.each_slice(rows.size.fdiv(MEMORY_ROWS).ceil).map(&:last))
  end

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

# frozen_string_literal: true

# The Rails app in bench/rails: how long it takes to boot with probes, and how it serves under puma and wrk on
# loopback, beside two sampling profilers at their default rates.
require "net/http"
require "socket"
require_relative "support/bench"

RUBY = Bench.rubies("4.0").last
APP = File.join(__dir__, "rails")
FLIGHT = "require 'rrtrace/probes'; Rrtrace.start(mode: :flight)"
SETUPS = {
  "untraced" => "",
  "probes" => FLIGHT,
  "stackprof" => "require 'stackprof'; after_boot = -> { StackProf.start(mode: :wall, raw: true) }",
  "vernier" => "require 'vernier'; after_boot = -> { Vernier.start_profile }"
}.freeze
UNITS = {"us" => 1e-6, "ms" => 1e-3, "s" => 1}.freeze

def ruby(code) = Bench.ruby("-e", code, on: RUBY, yjit: true, gems: true, env: {"RRTRACE_CACHE" => Bench.path("cache")})

def boot(setup) = ruby("Measure.time { #{setup}; require #{"#{APP}/config/environment".dump} }")

# Adds the server to `servers`. It is stopped between its turns, or its sampler would take time from the others.
def serve(setup, servers)
  port = Addrinfo.tcp("127.0.0.1", 0).bind { |socket| socket.local_address.ip_port }
  command = ruby(<<~RUBY)
    after_boot = nil
    #{setup}
    require #{"#{APP}/config/environment".dump}
    require "puma/cli"
    after_boot&.call
    Puma::CLI.new(["-C", "-", "-b", "tcp://127.0.0.1:#{port}", "-t", "3:3", #{"#{APP}/config.ru".dump}]).run
  RUBY
  log = Bench.path("puma-#{port}.log")
  servers << server = Process.detach(spawn(command.env, *command.argv, :unsetenv_others => true, :chdir => Bench.path, %i[out err] => log))
  begin
    Net::HTTP.start("127.0.0.1", port, nil) { |http| http.get("/posts").value }
  rescue Errno::ECONNREFUSED
    abort "puma did not start:\n#{File.read(log)}" if server.join(0.1)
    retry
  end
  turn = lambda do |seconds|
    Process.kill(:CONT, server.pid)
    wrk("http://127.0.0.1:#{port}/posts", seconds).tap { Process.kill(:STOP, server.pid) }
  end
  turn.call(5) # warms YJIT up
  -> { turn.call(1) }
end

def wrk(url, seconds)
  out = Bench.command("wrk", "--latency", "-t1", "-c3", "-d#{Bench.size(seconds, 1)}s", url).call[:out]
  abort "Some requests failed:\n#{out}" if out.include?("Non-2xx")
  latency = ->(percent) { out.match(/^\s+#{percent}%\s+([\d.]+)(\w+)/).then { |found| Float(found[1]) * UNITS.fetch(found[2]) } }
  {rate: Float(out[%r{Requests/sec:\s+(\S+)}, 1]), p50: latency[50], p99: latency[99]}
end

plain = Bench.interleave({boot: boot("")}, rounds: 2)[:boot].min
cold = boot(FLIGHT).call[:seconds] / plain
warm = Bench.side_by_side(SETUPS.slice("untraced", "probes").transform_values { |setup| boot(setup) }, rounds: 3).ratio("probes", "untraced")
Bench.table("Booting Rails on Ruby #{RUBY.version}", ["untraced", "probes, warm cache", "probes, empty cache"], [[Bench.duration(plain), warm, cold]])
Bench.target("warm boot with probes", warm, at_most: 1.1)

# Two servers of one kind can differ by a tenth for as long as they live, so each kind gets several.
runs = Array.new(Bench.size(3, 1)) do
  servers = []
  Bench.interleave(SETUPS.transform_values { |setup| serve(setup, servers) }, rounds: 6)
ensure
  servers.select(&:alive?).each { |server| Process.kill(:KILL, server.pid).then { server.join } }
end.reduce { |all, more| all.merge(more) { |_, some, others| Bench::Samples.new(some.list + others.list) } }
Bench.table("Rails under puma (3 threads) and wrk (3 connections), Ruby #{RUBY.version} with YJIT (medians)",
  ["variant", "requests a second", "of untraced", "p50", "p99"],
  runs.map do |name, samples|
    ratio = Bench.median(samples.values(:rate).zip(runs["untraced"].values(:rate)).map { |rate, untraced| rate / untraced })
    [name, samples.median(:rate).round, ratio, Bench.duration(samples.median(:p50)), Bench.duration(samples.median(:p99))]
  end)

# frozen_string_literal: true

# Solidus under puma in the production mode. A request names its plant in X-Plant and its group in X-Group. The
# reply says what the server measured for itself, with no help from rrtrace. It serves until its input ends.
require "bundler/setup"
require "rrtrace"
require_relative "../production/apps"

Rrtrace.always_on(only: [*Production::APPS["solidus"].only, "#{__dir__}/app/**/*"], slower_than: 0, saves_per_minute: 1e9)
require_relative "../solidus/config/environment"
require_relative "app/plants"
require "puma"

ActiveSupport.on_load(:action_controller_base) do
  append_view_path "#{__dir__}/app/views"
  before_action { request.headers["X-Plant"]&.then { |plant| Plants.new(self).public_send(plant) } }
end

clocks = -> { [Process.clock_gettime(Process::CLOCK_MONOTONIC), Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID), GC.total_time / 1e9] }
# The time for which this thread has waited for a processor. Reading it gives up the GVL, so that is timed too.
queued = -> { File.read("/proc/thread-self/schedstat").split[1].to_i / 1e9 }
measured = lambda do |env|
  env["rrtrace.group"] = env["HTTP_X_GROUP"]
  before = clocks.call
  queued_before = queued.call
  status, headers, body = Rails.application.call(env)
  starved = queued.call - queued_before
  wall, cpu, gc = clocks.call.zip(before).map { |after, earlier| after - earlier }
  [status, headers.merge("x-measured" => JSON.generate({running: cpu + starved, waited: wall - cpu, gc:})), body]
end

warming = Rrtrace::Rack.new(measured, slower_than: 1e9)
saving = Rrtrace::Rack.new(measured, dir: "traces")
puma = Puma::Server.new(->(env) { (env["HTTP_X_GROUP"] ? saving : warming).call(env) }, nil, min_threads: 4, max_threads: 4, environment: "production")
port = puma.add_tcp_listener("127.0.0.1", 0).local_address.ip_port
puma.run
puts port
$stdout.flush
$stdin.read
puma.stop(true)

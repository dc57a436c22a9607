# frozen_string_literal: true

# Times a script under one tool, leaving out the tool's start and stop: `under.rb TOOL SCRIPT`.
# BENCH_PRELOAD names libraries to load first. C_CALLS=0 leaves C calls out, where the tool can.
# BENCH_EVENTS replaces rrtrace's default events.
tool, script = ARGV.shift(2)
c_calls = ENV["C_CALLS"] != "0"
ENV.fetch("BENCH_PRELOAD", "").split.each { |library| require library }

stop =
  case tool
  when "untraced"
    -> {}
  when "empty hooks", "clock only"
    require "baselines"
    Baselines.start_hooks(c_calls, tool == "clock only")
    -> { Baselines.stop_hooks }
  when "TracePoint"
    require "baselines"
    tracepoint = Baselines.tracepoint(c_calls).tap(&:enable)
    lambda do
      tracepoint.disable
      Measure.record(:events, Baselines.events_logged)
    end
  when "ruby-prof"
    require "ruby-prof"
    profile = RubyProf::Profile.new.tap(&:start)
    -> { profile.stop }
  when "stackprof"
    require "stackprof"
    StackProf.start(mode: :wall, raw: true)
    -> { StackProf.stop }
  when "vernier"
    require "vernier"
    Vernier.start_profile
    -> { Vernier.stop_profile }
  when "rrtrace"
    require "rrtrace"
    events = ENV.fetch("BENCH_EVENTS") { "calls,gc,threads,syscalls,raises" unless c_calls }
    Rrtrace.start(output: ENV.fetch("BENCH_TRACE"), **{events:}.compact)
    -> { Rrtrace.stop }
  else
    abort "unknown tool: #{tool}"
  end

Measure.time { load script }
Measure.time(:stop_seconds, &stop)

# frozen_string_literal: true

require_relative "../programs"

module Rrtrace
  module CLI
    # The help of the commands that are written in Ruby. The others print their own.
    module Help
      TRACE_OPTIONS = <<~TEXT
        Options:
          -o, --output FILE       record to FILE (say, app.rrtrace) and open no window
          --live                  open a window as well
          --events LIST           any of calls,c_calls,blocks,gc,threads,syscalls,
                                  raises,defines,samples,locks,loads,counters,
                                  allocations; default: calls,c_calls,gc,threads,
                                  syscalls,raises
          --sample-interval SECS  the time between samples; default: 0.001
          --allocation-interval N record one allocation in N; default: 500
          --engine hooks|probes   how calls are captured; probes keep YJIT at work
          --only GLOB             keep only calls in these source files; may repeat
          --except GLOB           leave out calls in these source files; may repeat
          --target METHOD         trace this method alone, with its callers; may repeat
          --watch VARIABLE        record assignments to @bar, Foo@bar or @@n; may repeat
          --renderer NAME         vulkan, sdl or browser; default: the first that works
          --listen HOST:PORT      where a browser reaches the window; default: loopback
      TEXT

      PAGES = {
        "attach" => <<~TEXT,
          Usage: rrtrace attach PID [options]

          Trace a running process that has called Rrtrace.listen. Ctrl-C leaves it.

          #{TRACE_OPTIONS}
          Examples:
            rrtrace attach 4242
            rrtrace attach 4242 -o worker.rrtrace --events gc,threads,syscalls
            rrtrace attach 4242 -o leak.rrtrace --events allocations
        TEXT
        "stacks" => <<~TEXT,
          Usage: rrtrace stacks PID [options]

          Show what each thread of a process that has called Rrtrace.listen is doing now:
          its stack, what it waits for, for how long, and who holds that.

          Options:
            --all    also list the frames of gems deep in a stack
            --json   print JSON, with whole stacks

          Examples:
            rrtrace stacks 4242
            rrtrace stacks 4242 --json
        TEXT
        "doctor" => <<~TEXT,
          Usage: rrtrace doctor

          Try each feature on this machine, and say how to get those that are missing.
          The exit status is 0 if recording works.

          Examples:
            rrtrace doctor
            bundle exec rrtrace doctor
        TEXT
        "send" => <<~TEXT
          Usage: rrtrace send DIR [--follow]

          Send each saved request or job in DIR to OpenTelemetry, once. The standard
          OTEL_* variables say where to. It needs the gems opentelemetry-sdk and
          opentelemetry-exporter-otlp, or opentelemetry-exporter-zipkin.

          Options:
            --follow                keep running, and send new files as they come

          Examples:
            OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4318 rrtrace send tmp/traces
            OTEL_TRACES_EXPORTER=console rrtrace send tmp/traces   # only print them
        TEXT
      }.freeze

      def self.for(command) = PAGES.fetch(command.to_s) { overview }

      def self.overview = <<~TEXT
        Usage: rrtrace [options] SCRIPT [ARGS...]       trace a Ruby script
               rrtrace [options] -- COMMAND [ARGS...]   trace a command that starts Ruby
               rrtrace --help | --version

        #{TRACE_OPTIONS}
        Commands, each with a --help of its own:
          attach    trace a running process that has called Rrtrace.listen
          stacks    what each thread of such a process is doing now
          view      open a trace in a window, or save a picture of it
        #{core_commands}\
          send      send a folder's saved requests to OpenTelemetry
          doctor    what works on this machine, and how to get the rest

        Examples:
          rrtrace app.rb
          rrtrace -o specs.rrtrace --only '**/app/**' -- bundle exec rspec
          rrtrace report specs.rrtrace
          rrtrace explain specs.rrtrace 'Order#total'
          rrtrace ./report          # a script that is named like a command
      TEXT

      def self.core_commands
        listing = File.executable?(Programs::CORE) ? IO.popen([Programs::CORE], &:read) : ""
        summaries = listing.lines(chomp: true).map { |line| line.partition(" ") }.to_h { |name, _, summary| [name, summary] }
        summaries.slice(*CORE_COMMANDS).map do |name, summary|
          "  #{name.ljust(10)}#{summary.scan(/\S.{0,67}(?= |\z)/).join("\n#{" " * 12}")}\n"
        end.join
      end
      private_class_method :core_commands
    end
  end
end

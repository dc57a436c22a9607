# frozen_string_literal: true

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

      # It must fit a terminal of 80 by 24, with the next prompt.
      OVERVIEW = <<~TEXT
        Usage: rrtrace [-o FILE] SCRIPT [ARGS...]       trace into a window, or FILE
               rrtrace [-o FILE] -- COMMAND [ARGS...]   the same for a command's Rubies

        Why was it slow?                        rrtrace why FILE|DIR
        What happened, on a timeline?           rrtrace view FILE|DIR
        Which methods took the time?            rrtrace report FILE|DIR
        Why was one call of a method slow?      rrtrace explain FILE 'Order#total'
        What changed between two runs?          rrtrace diff OLD NEW
        What allocates, and what leaks?         rrtrace memory FILE
        What is that process stuck on?          rrtrace stacks PID
        Can I trace a server that is running?   rrtrace attach PID [-o FILE]
        Who swallowed that exception?           rrtrace raises FILE
        Who calls this method?                  rrtrace callers FILE 'Order#total'
        Where was this method defined?          rrtrace defines FILE 'Order#total'
        Who set this variable?                  rrtrace assigns FILE
        Can I open it in another tool?          rrtrace export FILE -o OUT.pftrace
        Can I have the events as JSON?          rrtrace dump FILE|DIR
        Can I send it to OpenTelemetry?         rrtrace send DIR
        What works on this machine?             rrtrace doctor

        To save slow Rails requests in tmp/traces:
          gem "rrtrace", require: "rrtrace/rails"
        More: rrtrace help options (what to record), rrtrace help COMMAND, --version
      TEXT

      PAGES = {
        "options" => <<~TEXT,
          Usage: rrtrace [options] SCRIPT [ARGS...]       trace a Ruby script
                 rrtrace [options] -- COMMAND [ARGS...]   trace a command that starts Ruby

          #{TRACE_OPTIONS}
          Examples:
            rrtrace -o specs.rrtrace --only 'app/**' -- bundle exec rspec
            rrtrace -o leak.rrtrace --events allocations app.rb
            rrtrace ./report          # a script that is named like a command
        TEXT
        "attach" => <<~TEXT,
          Usage: rrtrace attach PID [options]

          Trace a running process that is in the production mode, or has called
          Rrtrace.listen. Ctrl-C leaves it.

          #{TRACE_OPTIONS}
          Examples:
            rrtrace attach 4242
            rrtrace attach 4242 -o worker.rrtrace --events gc,threads,syscalls
            rrtrace attach 4242 -o leak.rrtrace --events allocations
        TEXT
        "stacks" => <<~TEXT,
          Usage: rrtrace stacks PID [options]

          Show what each thread of a process is doing now: its stack, what it waits for,
          for how long, and who holds that. The process must be in the production mode, or
          have called Rrtrace.listen.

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
            rrtrace send tmp/traces --follow
            OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4318 rrtrace send tmp/traces
            OTEL_TRACES_EXPORTER=console rrtrace send tmp/traces   # only print them
        TEXT
      }.freeze

      # Help that is asked for among the tracing flags is about those.
      def self.for(word) = PAGES.fetch(word.to_s) { HELP_FLAGS.include?(word.to_s) ? OVERVIEW : PAGES.fetch("options") }
    end
  end
end

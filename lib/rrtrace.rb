# frozen_string_literal: true

require_relative "rrtrace/extension"
require_relative "rrtrace/always_on"
require_relative "rrtrace/capture" # not autoloaded: a signal handler may save, and cannot load
require_relative "rrtrace/flight"
require_relative "rrtrace/options"
require_relative "rrtrace/output_name"
require_relative "rrtrace/session"
require_relative "rrtrace/version"

# The public API. `span`, `mark`, `count` and `reset` are defined by the extension.
module Rrtrace
  autoload :Answers, "#{__dir__}/rrtrace/answers"
  autoload :Listener, "#{__dir__}/rrtrace/listener"
  autoload :Notifications, "#{__dir__}/rrtrace/notifications"
  autoload :Rack, "#{__dir__}/rrtrace/rack"

  class << self
    # Returns true, or false if tracing had started already.
    def start(**given)
      return false if started?

      options = Options.new(**given)
      OutputName.remark_on(options)
      Session.start(options)
    end

    # The production mode. Call it before the application's files load. Returns what `start` does.
    def always_on(**given) = Native.untraced { AlwaysOn.start(**given) }

    # Returns true, or false if tracing had not started. The file is whole when it returns.
    def stop = Session.stop

    def started? = Session.started?

    def visualizer_path = Programs::VISUALIZER

    # Traces the block and returns its value. Inside a trace that is running already, it only runs the block.
    def trace(**options)
      raise UsageError, "Rrtrace.trace needs a block" unless defined?(yield)

      started = start(**options)
      yield
    ensure
      stop if started
    end

    # Writes what the flight recorder holds from this fiber's last `reset` on, and returns the path.
    def save(path, whole: false) = Native.untraced { Flight.save(path, from: whole ? nil : Native.reset_point, collect: true) }

    # Runs the block under the flight recorder, saves it if it took `slower_than` seconds, and returns its value.
    def capture(slower_than: nil, dir: nil, name: "capture")
      raise UsageError, "Rrtrace.capture needs a block" unless defined?(yield)

      return yield if Native.untraced { Capture.off?(slower_than) }

      Native.untraced { Capture.new(slower_than, dir, name) }.run { yield } # standard:disable Style/ExplicitBlockArgument
    end

    # Calls the block with the path and a Summary of each unit that is saved from now on, in a thread of its own.
    def on_save(&block)
      raise UsageError, "Rrtrace.on_save needs a block" unless block

      SaveHooks.add(block)
      nil
    end

    def listen = Listener.start

    def ask(**options, &block) = Answers.collect(**options, &block)

    # rrtrace's own words go to the process's stderr, whatever $stderr has become.
    def say(text) = Native.say(text)
  end
end

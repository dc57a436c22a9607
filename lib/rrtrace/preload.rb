# frozen_string_literal: true

# Loaded into the traced Ruby before its program, by `rrtrace`. It activates no gem, so that the program's own
# Bundler can. With a collector's address, it traces one of a command's many processes, and leaves the settings
# for the next. Without, it traces one script, which must not find them in its ENV.
address = ENV["RRTRACE_COLLECTOR"] unless ENV.key?("RRTRACE_SCRIPT_OPTIONS")
settings = address ? ENV["RRTRACE_OPTIONS"] : ENV.delete("RRTRACE_SCRIPT_OPTIONS")

if settings
  begin
    require_relative "../rrtrace"
    options = Rrtrace::Options.load(settings)
    Rrtrace::Session.stop unless address # it has joined an outer `rrtrace -- COMMAND`
    Rrtrace::Session.start(options, address: address, output: address && ENV["RRTRACE_OUTPUT"])
  rescue LoadError => error
    warn "rrtrace: process #{Process.pid} is not traced: rrtrace is not built for Ruby #{RUBY_VERSION} (#{error.message})"
    exit!(1) unless address
  rescue Rrtrace::Error => error
    Rrtrace.say(address ? "process #{Process.pid} is not traced: #{error.message}" : error.message)
    exit!(error.is_a?(Rrtrace::UsageError) ? 2 : 1) unless address
  end
end

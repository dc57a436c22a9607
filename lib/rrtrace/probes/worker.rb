# frozen_string_literal: true

require "rbconfig" if RUBY_PLATFORM.include?("mingw") # which has no /proc to find this Ruby by

module Rrtrace
  module Probes
    # The program's side of the process that rewrites files. Prism runs there, so the program sees no gem
    # activated and no constant defined, and its Bundler stays free to choose a Prism of its own.
    module Worker
      MAIN = "#{OWN_FOLDER}probes/worker_main.rb"
      NO_PRISM = "the probes engine needs Prism on Ruby #{RUBY_VERSION}: run `gem install prism`, or add it to the Gemfile"

      # A worker that dies this often in a row is not started again.
      MOST_FAILURES = 3

      # Read now, as RubyGems uses File to work them out.
      GEM_HOMES = defined?(Gem.path) ? Gem.path.dup : []

      COMMAND = [
        defined?(RbConfig) ? RbConfig::CONFIG.then { |config| "#{config["bindir"]}/#{config["ruby_install_name"]}" } : "/proc/self/exe",
        "--disable=gems,rubyopt",
        ("--parser=#{RUBY_DESCRIPTION.include?("+PRISM") ? "prism" : "parse.y"}" if ISeq.respond_to?(:compile_prism)),
        MAIN, GEM_HOMES.join(File::PATH_SEPARATOR)
      ].compact.freeze

      @failures = 0

      class << self
        # Asks a worker only when Prism is not in plain sight, so that a warm boot starts no process.
        def check
          return unless RUBY_VERSION.start_with?("3.1.", "3.2.")
          return if GEM_HOMES.any? { |home| Native.lists_prism?("#{home}/specifications") }
          raise Error, NO_PRISM unless ask(nil)&.first == :ready
        end

        # The cache entry for `job`, which is also stored in `file`. Nil if there can be none.
        def compile(path, file, job)
          outcome, value, complaint = ask([file, job]) if @failures < MOST_FAILURES
          @failures = outcome ? 0 : @failures + 1
          Probes.complain(complaint) if complaint
          Probes.complain("The process that adds probes keeps failing, so files load without them.") if @failures == MOST_FAILURES
          case outcome
          when :compiled then value
          when :unsupported then Probes.list(path, value)
          when :no_prism
            Probes.complain("Files load without probes: #{NO_PRISM}.")
            Probes.list(path, "Prism is missing")
          else Probes.list(path, "the process that adds probes failed")
          end
        end

        private

        def ask(request) = Native.ask_worker(COMMAND, Marshal.dump(request))&.then { |reply| Marshal.load(reply) }
      end
    end
  end
end

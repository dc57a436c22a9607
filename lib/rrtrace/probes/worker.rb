# frozen_string_literal: true

module Rrtrace
  module Probes
    # The program's side of the process that rewrites files. Prism runs there, so the program sees no gem
    # activated and no constant defined, and its Bundler stays free to choose a Prism of its own.
    module Worker
      MAIN = "#{__dir__}/worker_main.rb"
      NO_PRISM = "the probes engine needs Prism on Ruby #{RUBY_VERSION}: run `gem install prism`, or add it to the Gemfile"

      # A worker that dies this often in a row is not started again.
      MOST_FAILURES = 3

      @failures = 0

      class << self
        # Asks a worker only when Prism is not in plain sight, so that a warm boot starts no process.
        def check
          return unless RUBY_VERSION.start_with?("3.1.", "3.2.")
          return if gem_homes.any? { |home| Dir.glob("specifications/prism-[0-9]*.gemspec", base: home).any? }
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

        def ask(request) = Native.ask_worker(command, Marshal.dump(request))&.then { |reply| Marshal.load(reply) }

        def command
          parser = RUBY_DESCRIPTION.include?("+PRISM") ? "prism" : "parse.y"
          [
            defined?(RbConfig) ? RbConfig.ruby : "/proc/self/exe", "--disable=gems,rubyopt",
            ("--parser=#{parser}" if ISeq.respond_to?(:compile_prism)),
            MAIN, gem_homes.join(File::PATH_SEPARATOR)
          ].compact
        end

        def gem_homes = defined?(Gem.path) ? Gem.path : []
      end
    end
  end
end

# frozen_string_literal: true

require "rbconfig"
require_relative "../options"

module Rrtrace
  module CLI
    # `rrtrace script.rb` and `rrtrace -- command`. This process becomes the program, so that its pid, streams,
    # signals and exit status are the program's own.
    module Trace
      LIB = File.expand_path("../..", __dir__)

      class << self
        def run(argv)
          argv = argv.dup
          options = Options.new(**Flags.take(argv))
          (argv.first == "--") ? command(options, argv.drop(1)) : script(options, argv)
        end

        private

        def script(options, argv)
          path = argv.first or raise UsageError, "name a script to trace (see `rrtrace --help`)"
          raise UsageError, "no such script: #{path}" unless File.exist?(path)
          raise UsageError, "#{path} is a folder, not a script" if File.directory?(path)
          raise UsageError, "the output #{path} is the script itself" if options.output&.then { |output| File.identical?(output, path) }

          exec({"RRTRACE_SCRIPT_OPTIONS" => options.dump}, RbConfig.ruby, *load_path.map { |folder| "-I#{folder}" },
            "-r#{LIB}/rrtrace/preload", "--", *argv)
        end

        def command(options, argv)
          program = argv.first or raise UsageError, "name a command after -- (see `rrtrace --help`)"
          require_relative "../reader"
          reader = Reader.launch(options, anchor: Process.pid, title: program)
          reader.release
          # RUBYOPT cannot hold a path with a space in it, so the preload is found through RUBYLIB.
          env = {"RRTRACE_OPTIONS" => options.dump, "RRTRACE_READER" => reader.address, "RRTRACE_OUTPUT" => reader.output,
                 "RUBYLIB" => [ENV["RUBYLIB"], *load_path].compact.join(File::PATH_SEPARATOR),
                 "RUBYOPT" => ["-rrrtrace/preload", ENV["RUBYOPT"]].compact.join(" ")}
          exec(env, [program, program], *argv.drop(1))
        rescue Errno::ENOENT, Errno::EACCES => error
          raise UsageError, "cannot run #{program}: #{error.class.new.message}"
        end

        # RubyGems may keep the extension in a folder of its own.
        def load_path = [LIB, *$LOAD_PATH.select { |folder| File.directory?("#{folder}/rrtrace/native") }.map(&:to_s)].uniq
      end
    end
  end
end

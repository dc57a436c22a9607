# frozen_string_literal: true

require "rbconfig"
require_relative "../options"
require_relative "../output_name"

module Rrtrace
  module CLI
    # `rrtrace script.rb` and `rrtrace -- command`. This process becomes the program, so that its pid, streams,
    # signals and exit status are the program's own.
    module Trace
      LIB = File.expand_path("../..", __dir__.to_s)
      MAGIC = "\x89RRTRACE".b.freeze

      class << self
        def run(argv)
          argv = argv.dup
          options = Options.new(**Flags.take(argv))
          (argv.first == "--") ? command(options, argv.drop(1)) : script(options, argv)
        end

        # RubyGems may keep the extension in a folder of its own.
        def load_path = [LIB, *$LOAD_PATH.select { |folder| File.directory?("#{folder}/rrtrace/native") }.map(&:to_s)].uniq

        def command?(name)
          ENV["PATH"].to_s.b.split(File::PATH_SEPARATOR).map { |folder| File.join(folder, name.b) }
            .any? { |file| File.file?(file) && File.executable?(file) }
        end

        private

        def script(options, argv)
          path = argv.first or raise UsageError, "name a script to trace (see `rrtrace --help`)"
          check_script(path)
          options.output&.then { |output| protect(output, path) }
          OutputName.remark_on(options)
          exec({"RRTRACE_SCRIPT_OPTIONS" => options.dump}, RbConfig.ruby, *load_path.map { |folder| "-I#{folder}" },
            "-r#{LIB}/rrtrace/preload", "--", *argv)
        end

        def check_script(path)
          raise UsageError, "no such script: #{path}#{other_meaning(path)}" unless File.exist?(path)
          raise UsageError, "#{path} is a folder, not a script" if File.directory?(path)
          raise UsageError, "cannot read #{path}" unless File.readable?(path)
          raise UsageError, "#{path} is a trace: `rrtrace view #{path}` opens it" if trace?(path)
        end

        def trace?(path) = File.file?(path) && File.binread(path, 8) == MAGIC

        def other_meaning(word)
          return "; to trace the command, use `rrtrace -- #{word}`" if command?(word)

          CLI.suggestion(word, COMMANDS) unless word.b.match?(%r{[./]})
        end

        # Tracing starts before Ruby reads the script, so one that cannot compile would replace a trace with nothing.
        def protect(output, script)
          raise UsageError, "the output #{script} is the script itself" if File.identical?(output, script)
          return if !File.size?(output) || !File.file?(script) || compiles?(script)

          # Ruby has the last word, since it reads a main script in ways of its own, and it words the complaint.
          system(RbConfig.ruby, "-c", "--", script, out: File::NULL) or raise Error, "#{script} did not start; #{output} is left as it was"
        end

        # `-o app.rb -- ruby app.rb` would replace the script before Ruby has read it.
        def protect_arguments(output, argv)
          return unless File.size?(output) && argv.any? { |word| File.identical?(output, word) } && !trace?(output)

          raise UsageError, "the output #{output} is one of the command's own files"
        end

        def compiles?(script)
          $VERBOSE = nil
          RubyVM::InstructionSequence.compile_file(script) # steep:ignore NoMethod
          true
        rescue ScriptError, StandardError
          false
        end

        def command(options, argv)
          program = argv.first or raise UsageError, "name a command after -- (see `rrtrace --help`)"
          require_relative "../collector"
          options.output&.then { |output| protect_arguments(output, argv) }
          collector = Collector.launch(options, anchor: Process.pid, title: program) # the exec releases it
          OutputName.remark_on(options)
          # RUBYOPT cannot hold a path with a space in it, so the preload is found through RUBYLIB.
          env = {"RRTRACE_OPTIONS" => options.dump, "RRTRACE_COLLECTOR" => collector.address, "RRTRACE_OUTPUT" => collector.output,
                 "RUBYLIB" => [ENV["RUBYLIB"], *load_path].compact.join(File::PATH_SEPARATOR),
                 "RUBYOPT" => ["-rrrtrace/preload", ENV["RUBYOPT"]].compact.join(" ")}
          exec(env, [program, program], *argv.drop(1)) # steep:ignore UnresolvedOverloading
        rescue LoadError
          raise Error, "rrtrace is not built for Ruby #{RUBY_VERSION} (`rrtrace doctor` says what it takes)"
        rescue Errno::ENOENT, Errno::EACCES => error
          collector&.cancel
          raise UsageError, "cannot run #{program}: #{error.class.new.message}" # steep:ignore InsufficientPositionalArguments
        end
      end
    end
  end
end

# frozen_string_literal: true

# The worker's process: it compiles the jobs that come over descriptor 3, and keeps the results in the cache.
# Its argument lists the program's gem folders.

require "io/wait"
require "stringio"
require "zlib"
require_relative "cache_writer"
require_relative "unsupported"

module Rrtrace
  module Probes
    class WorkerMain
      # A boot loads its files in a burst. Whatever loads later gets a new worker.
      IDLE_SECONDS = 3

      def initialize(socket, gem_path)
        @socket = socket
        @prism = load_compiler(gem_path)
        @cache_writer = CacheWriter.new
      end

      def run
        while @socket.wait_readable(IDLE_SECONDS) && (size = @socket.read(4)&.unpack1("L"))
          reply = Marshal.dump(answer(Marshal.load(@socket.read(size))))
          @socket.write([reply.bytesize].pack("L"), reply)
        end
      ensure
        @socket.close
        @cache_writer.prune
      end

      private

      # A VM that compiles with Prism numbers nodes as the Prism of its standard library does. Otherwise the
      # newest one knows the most syntax.
      def load_compiler(gem_path)
        unless RUBY_DESCRIPTION.include?("+PRISM")
          %w[BUNDLER_SETUP RUBYGEMS_GEMDEPS].each { |name| ENV.delete(name) }
          ENV["GEM_PATH"] = [gem_path, *ENV.values_at("BUNDLER_ORIG_GEM_HOME", "BUNDLER_ORIG_GEM_PATH").compact, ""].join(File::PATH_SEPARATOR)
          require "rubygems"
        end
        require_relative "compiler"
        true
      rescue LoadError
        false
      end

      def answer(request)
        return [:no_prism] unless @prism
        return [:ready] unless request
        file, job = request
        entry = compile(job) << job
        [:compiled, entry, @cache_writer.store(file, entry)]
      rescue Unsupported => error
        [:unsupported, error.message]
      rescue SyntaxError
        [:unsupported, "Ruby cannot compile it"]
      rescue StandardError, SystemStackError, NoMemoryError => error
        [:unsupported, "adding them failed (#{error.class}: #{error.message.b[/.{0,200}/]})"]
      end

      # A job is its settings and then the source. Cache reads the numbers after the code.
      def compile(job)
        @checked ||= Compiler.check || true
        input = StringIO.new(job) #: untyped
        _stamp, path, real_path, label, options, skip_tiny, builtin = Marshal.load(input)
        compiler = Compiler.new(input.read, path, real_path, Marshal.load(options))
        code = compiler.binary(label, skip_tiny: skip_tiny, builtin: builtin)
        warns = [code && compiler.warns?, code && Compiler.warns_on_load?(code)].map { |answer| answer ? 1 : 0 }
        lines = compiler.skipped_lines
        (code || "".b) << [*lines, lines.size].pack("L*") << warns.pack("CC")
      end
    end
  end
end

RubyVM::YJIT.enable if defined?(RubyVM::YJIT.enable)
Dir.chdir("/")
Rrtrace::Probes::WorkerMain.new(IO.for_fd(3, "r+b").tap { |socket| socket.sync = true }, ARGV.first).run

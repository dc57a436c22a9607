# frozen_string_literal: true

require_relative "worker"

module Rrtrace
  module Probes
    # Keeps each file's probed code, so that a warm boot needs neither Prism nor a parse. An entry is the compiled
    # code, a byte that tells when Ruby warns about the file, the whole job that made it, and a checksum. The job
    # holds the source itself, so no edit can go unnoticed.
    module Cache
      LARGEST_SOURCE = 8 << 20

      # All that compiled code depends on, beyond the file and the options.
      STAMP = [
        VERSION, RUBY_VERSION, RUBY_REVISION, RUBY_PLATFORM, RUBY_DESCRIPTION.include?("+PRISM"),
        *%w[binary compiler origins rewriter].map { |name| Native.checksum(File.binread("#{__dir__}/#{name}.rb")) }
      ].join(" ").freeze

      FOLDER = begin
        given = ->(name) { ENV[name] unless ENV[name].to_s.empty? }
        home = given["XDG_CACHE_HOME"] || given["HOME"]&.then { |path| "#{path}/.cache" }
        File.absolute_path(given["RRTRACE_CACHE"] || (home ? "#{home}/rrtrace/probed" : "/tmp/rrtrace-#{Process.euid}-probed"))
      end

      # Dumping the same options for each file would slow a warm boot down.
      @dumped_options = {}

      class << self
        # The probed code, or nil. If Ruby would warn about the file, yields its source and the least $VERBOSE.
        def fetch(path, label, options)
          source = Native.read_source(path, LARGEST_SOURCE)
          return Probes.list(path, source.nil? ? "it cannot be read as a regular file" : "it is larger than 8 MiB") unless source
          dumped = @dumped_options[options] ||= Marshal.dump(options)
          settings = Marshal.dump([STAMP, path, Native.real_path(path), label, dumped, Probes.skip_tiny ? true : false])
          file = "#{FOLDER}/#{Native.checksum(settings).to_s(16)}.probed"
          job = settings << source
          entry = Native.read_cached(file)
          entry = Worker.compile(path, file, job) unless entry&.end_with?(job)
          return unless entry
          code_size = entry.bytesize - job.bytesize - 1
          return if code_size.zero?
          warns = entry.getbyte(code_size).to_i
          yield source.force_encoding(Encoding::UTF_8), warns == 2 unless warns.zero?
          ISeq.load_from_binary(entry)
        ensure
          # Left to the GC, these would count towards starting it.
          [source, job, entry].grep(String).each(&:clear)
        end
      end
    end
  end
end

# frozen_string_literal: true

require_relative "worker"

module Rrtrace
  module Probes
    # Keeps each file's probed code, so that a warm boot needs neither Prism nor a parse. An entry is the compiled
    # code, some facts about it, the whole job that made it, and a checksum. The job holds the source itself, so
    # no edit can go unnoticed.
    module Cache
      LARGEST_SOURCE = 8 << 20

      # Whether probes are direct calls into C, which needs a Ruby whose insides rrtrace knows.
      BUILTIN = Native.prepare_builtin_probes

      # All that compiled code depends on, beyond the file and the options.
      STAMP = [
        VERSION, RUBY_VERSION, RUBY_REVISION, RUBY_PLATFORM, RUBY_DESCRIPTION.include?("+PRISM"),
        *%w[binary compiler definitions origins returns rewriter worker_main].map do |name|
          Native.checksum(Native.read_source("#{OWN_FOLDER}probes/#{name}.rb", LARGEST_SOURCE).to_s)
        end
      ].join(" ").freeze

      ABSOLUTE = RUBY_PLATFORM.include?("mingw") ? %r{\A([a-z]:)?[/\\]}i : %r{\A/}

      given = ->(name) { ENV[name] unless ENV[name].to_s.empty? }
      absolute = ->(folder) { folder.b.match?(ABSOLUTE) ? folder : "#{Native.real_path(".")}/#{folder}" }
      home = given["XDG_CACHE_HOME"] || given["HOME"]&.then { |path| "#{path}/.cache" }
      CHOSEN_FOLDER = given["RRTRACE_CACHE"]&.then(&absolute)
      @default_folder = absolute[home ? "#{home}/rrtrace/probed" : "/tmp/rrtrace-#{Process.euid}-probed"]

      # Dumping the same options for each file would slow a warm boot down.
      @dumped_options = {}

      class << self
        attr_writer :default_folder

        # The probed code and whether Ruby warns about the file even without -w, or nil.
        def fetch(path, label, options)
          source = Native.read_source(path, LARGEST_SOURCE)
          return Probes.list(path, source.nil? ? "it cannot be read as a regular file" : "it is larger than 8 MiB") unless source
          dumped = @dumped_options[options] ||= Marshal.dump(options)
          settings = Marshal.dump([STAMP, path, Native.real_path(path), label, dumped, Probes.skip_tiny ? true : false, BUILTIN])
          file = "#{CHOSEN_FOLDER || @default_folder}/#{Native.checksum(settings).to_s(16)}.probed"
          job = settings << source
          entry = Native.read_cached(file)
          entry = Worker.compile(path, file, job) unless entry&.end_with?(job)
          load(path, entry, entry.bytesize - job.bytesize) if entry
        ensure
          # Left to the GC, these would count towards starting it.
          [source, job, entry].grep(String).each(&:clear)
        end

        private

        # Before the job come the lines of the methods that have no probes, and then three numbers.
        def load(path, entry, job_at)
          skipped, warns, warns_on_load = entry.unpack("LCC", offset: job_at - 6) #: [Integer, Integer, Integer]
          code_size = job_at - 6 - 4 * skipped
          entry.unpack("L#{skipped}", offset: code_size).each { |line| Probes.list("#{path}:#{line}", "the method there cannot take them") }
          return if code_size.zero?
          code = (warns_on_load == 1) ? Native.quietly { ISeq.load_from_binary(entry) } : ISeq.load_from_binary(entry)
          [Native.link_probes(code), warns == 1]
        end
      end
    end
  end
end

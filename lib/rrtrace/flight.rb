# frozen_string_literal: true

module Rrtrace
  # Saves what the flight recorder holds.
  module Flight
    # One run of a block, which is saved if it turns out slow.
    class Capture
      def initialize(slower_than, dir, name)
        raise UsageError, "slower_than must be a number of seconds, not #{slower_than.inspect}" unless slower_than.is_a?(Numeric)

        @slower_than = slower_than
        @dir = dir
        @name = name
        Rrtrace.start(mode: :flight)
        @from = Native.position
        @began = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      end

      # A failed save is said, not raised: it must not fail the work that it was watching.
      def finish
        seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) - @began
        return unless seconds >= @slower_than && Session.flight?

        Flight.save(File.join(@dir, file_name(seconds)), from: @from)
      rescue Error => error
        Native.say(error.message)
      end

      private

      def file_name(seconds)
        name = @name.to_s.b.gsub(/[^\w-]+/, "_")[0, 64]
        "#{name}-#{Time.now.strftime("%Y%m%d-%H%M%S")}-#{(seconds * 1000).round}ms-#{Flight.unique}.rrtrace"
      end
    end

    class << self
      # `from` is a Native.position, or nil for the whole buffer. The ending of `path` picks the format, and
      # the file appears whole or not at all.
      def save(path, from:)
        raise Error, "saving needs the flight recorder: call Rrtrace.start(mode: :flight) first" unless Session.flight?

        path = File.path(path)
        make_folder(File.dirname(path))
        Native.read_thread_names
        beside(path) do |trace|
          Native.write_trace(from, trace.fileno)
          format = Native.export_format(path)
          format ? export(trace.path, format, path) : File.rename(trace.path, path)
        end
        path
      rescue SystemCallError => error
        raise Error, "cannot save #{path}: #{error.class.new.message}" # steep:ignore InsufficientPositionalArguments
      end

      # Leaves the program's own sequence of random numbers as it was.
      def unique = Random.urandom(4).unpack1("H*").to_s

      private

      def export(trace, format, path)
        beside(path) do |file|
          warnings = Native.export(trace, format, file.fileno)
          File.rename(file.path, path)
          warnings.each { |warning| Native.say("warning: #{path.b}: #{warning.b}") }
        end
      end

      # FileUtils is a gem, which only the program may activate.
      def make_folder(path)
        return if File.directory?(path)

        make_folder(File.dirname(path))
        Dir.mkdir(path, 0o700)
      rescue Errno::EEXIST
        raise Errno::ENOTDIR unless File.directory?(path)
      end

      def beside(path)
        temporary = File.join(File.dirname(path), ".#{File.basename(path).byteslice(0, 200)}.#{unique}.tmp")
        File.open(temporary, File::RDWR | File::CREAT | File::EXCL, 0o600) do |file|
          yield file
        ensure
          File.delete(temporary) if File.exist?(temporary)
        end
      end
    end
  end
end

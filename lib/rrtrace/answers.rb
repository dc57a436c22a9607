# frozen_string_literal: true

require_relative "programs"

module Rrtrace
  # What `Rrtrace.ask` found out about a block. Each list is in the order that things happened.
  class Answers
    # `rescued_at` is "path:line", or nil if nothing rescued it or Ruby is older than 3.3.
    Raise = Struct.new(:class_name, :message, :path, :line, :method_name, :callers, :rescued_at)
    Call = Struct.new(:name, :path, :line, :duration_ns, :callers)
    Define = Struct.new(:name, :path, :line, :callers)
    Assign = Struct.new(:variable, :class_name, :value, :path, :line, :method_name, :callers)

    class << self
      def collect(**options)
        raise UsageError, "ask needs a block" unless block_given?
        raise UsageError, "ask takes no output: use Rrtrace.trace to keep a file" if options.key?(:output)
        raise Error, "ask cannot run inside a trace that has started already" if Rrtrace.started?

        with_file do |file|
          value = Rrtrace.trace(events: [:raises], **options, output: file) { yield } # standard:disable Style/ExplicitBlockArgument
          return new(value, [], 0) unless Native.inode(file) # there was no memory to start with

          found = Native.read_events(file)
          raise Error, found if found.is_a?(String)

          new(value, found[0], found[1])
        end
      end

      private

      # Dir.mktmpdir would activate gems, perhaps before Bundler has chosen their versions.
      def with_file
        owner = Native.pid
        folder = make_folder
        file = "#{folder}/ask.rrtrace"
        begin
          yield file
        ensure
          [file, folder].each { |path| Native.remove(path) } if Native.pid == owner
        end
      end

      def make_folder
        problem = nil
        [ENV.fetch("TMPDIR", ""), Programs::WINDOWS ? ENV.fetch("TEMP", "") : "/tmp", "."].reject(&:empty?).each do |base|
          folder = Options.path(:TMPDIR, "#{base}/rrtrace-#{Native.unique}")
          problem = Native.make_folder(folder) or return folder
        end
        raise Error, "ask cannot make a temporary folder: #{problem}"
      end
    end

    # `value` is the block's, and `dropped` counts the records that were lost.
    attr_reader :value, :raises, :calls, :defines, :assigns, :dropped

    def initialize(value, rows, dropped)
      @value = value
      @dropped = dropped
      @raises, @calls, @defines, @assigns = [], [], [], []
      latest = {} #: Hash[Array[untyped], Raise]
      rows.sort_by.with_index { |row, at| [row[:start_ns], at] }.each { |row| add(row, latest) }
    end

    def inspect
      counts = {raises:, calls:, defines:, assigns:}.map { |kind, list| "#{kind}: #{list.size}" }
      "#<#{self.class} #{counts.join(", ")}>"
    end

    private

    def add(row, latest)
      exception = row.values_at(:pid, :exception, :name)
      case row[:kind]
      when :raise then raises << (latest[exception] = Raise.new(*row.values_at(:name, :message, :path, :line, :method, :callers)))
      when :rescue then latest.delete(exception)&.rescued_at = "#{row[:path]}:#{row[:line]}"
      when :define then defines << Define.new(*row.values_at(:name, :path, :line, :callers))
      when :assign then assigns << Assign.new(*row.values_at(:name, :class, :value, :path, :line, :method, :callers))
      else calls << Call.new(*row.values_at(:name, :path, :line, :duration_ns, :callers))
      end
    end
  end
end

# frozen_string_literal: true

require "digest"
require "fileutils"

module Rrtrace
  class Send
    # A folder of traces, and which of them have been sent. Each sent file has an empty one in a hidden folder beside
    # it, for as long as it is there itself.
    class Folder
      SENT = ".rrtrace-sent"
      LOCK = ".lock"

      # Enough to hold the time, to the nanosecond, at which the trace began.
      IDENTIFYING_BYTES = 4096

      # The id comes from the content, so a file keeps it when it is renamed or touched.
      class Entry
        attr_reader :path, :id, :changed_at

        def initialize(path, id, changed_at)
          @path = path
          @id = id
          @changed_at = changed_at
        end
      end

      def initialize(path)
        @path = path
        @sent = File.join(path, SENT)
        @known = {}
        raise Error, "#{path} is not a folder" unless File.directory?(path)

        FileUtils.mkdir_p(@sent, mode: 0o700)
        @lock = File.open(File.join(@sent, LOCK), File::RDWR | File::CREAT, 0o600)
        raise Error, "another `rrtrace send` is at work on #{path}" unless @lock.flock(File::LOCK_EX | File::LOCK_NB)
      rescue Errno::EACCES, Errno::EROFS => error
        raise Error, "cannot note in #{path} which files have been sent: #{error.message}"
      end

      def unsent
        FileUtils.mkdir_p(@sent, mode: 0o700)
        names = Dir.children(@path).select { |name| name.b.end_with?(".rrtrace") && !name.b.start_with?(".") }
        @known = names.filter_map { |name| look_at(File.join(@path, name)) }.to_h
        entries = @known.values.uniq(&:id)
        marks = Dir.children(@sent) - [LOCK]
        forget(marks - entries.map(&:id)) if @known.size == names.size
        entries.to_h { |entry| [entry.id, entry] }.except(*marks).values
      end

      def mark_sent(entry) = File.write(File.join(@sent, entry.id), "")

      private

      def forget(ids) = ids.each { |id| FileUtils.rm_f(File.join(@sent, id)) }

      # Nil if the file has gone, as the oldest do once the folder is at its cap.
      def look_at(path)
        stat = File.stat(path)
        state = [path, stat.size, stat.ctime]
        [state, @known[state] || Entry.new(path, id_of(path, stat), stat.mtime)]
      rescue Errno::ENOENT, Errno::ELOOP
        nil
      end

      # What cannot be read is refused later, with the reason.
      def id_of(path, stat)
        start = (File.binread(path, IDENTIFYING_BYTES) if stat.file? && File.readable?(path)) || path
        Digest::SHA256.new.update(start).update(stat.size.to_s).hexdigest[0, 32].to_s
      end
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  class Rack
    # The folder of saved requests, kept under a size by removing the oldest. Workers share it with no lock:
    # each goes by the files themselves, in the same order, so the last to look leaves it within the cap.
    class Folder
      NAME = /request-\d{8}T\d{6}\.\d{6}Z-\d+-\d+ms\.rrtrace/
      SAVED = /\A#{NAME}\z/
      # A worker that is killed while it saves leaves a temporary file.
      UNFINISHED = /\A\.#{NAME}\.\h+\.tmp\z/
      ABANDONED_AFTER = 600

      def initialize(dir, max_bytes)
        raise UsageError, "dir must be a path, not #{dir.inspect}" unless String === dir || dir.respond_to?(:to_path)
        @dir = File.absolute_path(dir)
        @max_bytes = max_bytes
      end

      # Yields the path to save to, which holds nothing that a client chose.
      def add(seconds)
        path = File.join(@dir, "request-#{Time.now.utc.strftime("%Y%m%dT%H%M%S.%6NZ")}-#{Process.pid}-#{(seconds * 1000).round}ms.rrtrace")
        yield path
        size = File.size?(path) || 0
        return trim if size <= @max_bytes

        remove(path)
        raise Error, "its #{size} bytes are more than max_bytes (#{@max_bytes})"
      end

      private

      def trim
        total = 0
        Dir.children(@dir).select(&:ascii_only?).sort.reverse_each do |name|
          path = File.join(@dir, name)
          if SAVED.match?(name)
            remove(path) if (total += File.size?(path) || 0) > @max_bytes
          elsif UNFINISHED.match?(name)
            remove(path) { Time.now - File.mtime(path) > ABANDONED_AFTER }
          end
        end
      end

      def remove(path)
        File.delete(path) if !block_given? || yield
      rescue Errno::ENOENT
        # Another worker was first.
      end
    end
  end
end

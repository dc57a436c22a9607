# frozen_string_literal: true

require "fileutils"
require "zlib"

module Rrtrace
  module Probes
    # Writes the cache's folder, for the worker. Its files are code that the program will run, so nobody else may
    # have access to it.
    class CacheWriter
      DAY = 24 * 60 * 60
      UNUSED_DAYS = 30

      # Returns nil, or a sentence on why it could not.
      def store(file, entry)
        folder = File.dirname(file)
        FileUtils.mkdir_p(folder, mode: 0o700)
        return slow_boots(folder, "other users have access to it") unless private?(File.stat(folder))
        @folder = folder
        draft = "#{file}.#{Process.pid}-#{Random.urandom(4).unpack1("H*")}"
        File.open(draft, "wbx", 0o600) { |out| out.write(entry, [Zlib.crc32(entry)].pack("L")) }
        File.rename(draft, file)
        nil
      rescue SystemCallError => error
        FileUtils.rm_f(draft) if draft
        slow_boots(folder, error.message.b.sub(/ [-@] .*/m, ""))
      end

      # An edited file's entry replaces the old one, but each new release folder or Ruby adds a whole set.
      def prune
        folder = @folder or return
        oldest = Time.now - UNUSED_DAYS * DAY
        Dir.glob("*.probed*", base: folder) do |name|
          path = File.join(folder, name)
          File.delete(path) if File.stat(path).then { |status| status.atime < oldest && status.mtime < oldest }
        rescue SystemCallError
          next
        end
      end

      private

      # Windows has no modes: a folder takes the permissions of the one above it, by default the user's home.
      def private?(status) = RUBY_PLATFORM.include?("mingw") || (status.owned? && (status.mode & 0o077).zero?)

      def slow_boots(folder, reason) = "Probed code cannot be cached in #{folder} (#{reason}), so every boot is slow. RRTRACE_CACHE names another folder."
    end
  end
end

# frozen_string_literal: true

require_relative "session"

module Rrtrace
  # Saves what the flight recorder holds.
  module Flight
    # `from` is a Native.position, or nil for the whole buffer. The ending of `path` picks the format, and the file
    # appears whole or not at all. `max_bytes` caps the saved requests in its folder. Without `wait`, a native
    # thread writes the file, by the end of the session at the latest, and says on stderr if it cannot. With
    # `collect`, a trace of allocations runs the GC, to learn which objects are alive.
    def self.save(path, from:, max_bytes: nil, wait: true, collect: false)
      raise Error, "saving needs the flight recorder: call Rrtrace.start(mode: :flight) first" unless Session.flight?

      path = File.path(path)
      Native.read_thread_names
      Native.census(collect)
      Counters.read(now: true)
      Native.sample_threads
      problem = Native.save(wait ? path : Options.path(:path, path), from, max_bytes, wait)
      problem ? raise(Error, "cannot save #{path}: #{problem}") : path
    end
  end
end

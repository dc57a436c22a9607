# frozen_string_literal: true

require_relative "session"

module Rrtrace
  # Saves what the flight recorder holds.
  module Flight
    # `from` is a Native.position, or nil for the whole buffer. The ending of `path` picks the format, and the file
    # appears whole or not at all. `max_bytes` caps the saved requests in its folder. Without `wait`, a native
    # thread writes the file, by the end of the session at the latest, and says on stderr if it cannot.
    def self.save(path, from:, max_bytes: nil, wait: true)
      raise Error, "saving needs the flight recorder: call Rrtrace.start(mode: :flight) first" unless Session.flight?

      path = File.path(path)
      Native.read_thread_names
      problem = Native.save(wait ? path : Options.path(:path, path), from, max_bytes, wait)
      problem ? raise(Error, "cannot save #{path}: #{problem}") : path
    end
  end
end

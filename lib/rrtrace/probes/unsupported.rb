# frozen_string_literal: true

module Rrtrace
  module Probes
    # A file cannot carry probes, and the message says why. It never leaves the worker.
    class Unsupported < StandardError
    end
  end
end

# frozen_string_literal: true

require_relative "extension"

module Rrtrace
  # The extension reads the counters by itself, all but the one that only Ruby code can.
  module Counters
    # Call it inside Native.untraced. Without `now`, it does nothing if it was called within the last second.
    def self.read(now: false)
      Native.read_counters(now) do
        stats = RubyVM.const_get(:YJIT).runtime_stats if RubyVM.const_defined?(:YJIT)
        stats&.values_at(:inline_code_size, :outlined_code_size)&.compact&.sum
      end
    end
  end
end

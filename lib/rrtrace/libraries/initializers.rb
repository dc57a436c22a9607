# frozen_string_literal: true

module Rrtrace
  module Libraries
    # For each of Rails's initializers.
    module Initializers
      def self.describe(initializer)
        file, line = initializer.block.source_location
        {name: initializer.name, owner: initializer.context_class, file:, line:}
      end

      def run(...)
        return super unless Native.recording?

        Native.span_with_outcome(:"initializer.railties", Native.untraced { Initializers.describe(self) }) { super(...) }
      end
    end
  end
end

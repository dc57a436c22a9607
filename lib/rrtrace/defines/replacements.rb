# frozen_string_literal: true

require_relative "loaded"

module Rrtrace
  module Defines
    # Methods that stand in for others until the trace stops.
    class Replacements
      def initialize
        @made = []
      end

      # Leaves a built-in method alone if the program has a version of its own.
      def replace_built_in(owner, name, source)
        original = Loaded.own(owner, name)
        return if original.nil? || original.source_location || Loaded.ask(owner, :frozen?)

        replace(owner, name, original, source.instance_method(name))
      end

      def replace(owner, name, original, method)
        define(owner, name, method)
        @made << [owner, name, original, Loaded.own(owner, name)]
      end

      def restore
        @made.reverse_each do |owner, name, original, installed|
          define(owner, name, original) if Loaded.own(owner, name) == installed && !Loaded.ask(owner, :frozen?)
        end
        @made.clear
      end

      private

      def define(owner, name, method)
        verbose, $VERBOSE = $VERBOSE, nil # no "method redefined"
        hidden = {private: :private_method_defined?, protected: :protected_method_defined?}
          .find { |_, question| Loaded.ask(owner, question, name, false) }
        Loaded.ask(owner, :define_method, name, method)
        Loaded.ask(owner, hidden.first, name) if hidden
      ensure
        $VERBOSE = verbose
      end
    end
  end
end

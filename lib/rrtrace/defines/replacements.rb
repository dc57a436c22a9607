# frozen_string_literal: true

require_relative "loaded"

module Rrtrace
  module Defines
    # Methods that stand in for others until the trace stops.
    class Replacements
      def initialize
        @tables = ObjectSpace::WeakMap.new # steep:ignore UnknownConstant
      end

      # Leaves a built-in method alone if the program has a version of its own.
      def replace_built_in(owner, name, source)
        original = Loaded.own(owner, name)
        return if original.nil? || original.source_location || Loaded.ask(owner, :frozen?)

        replace(owner, name, original, source.instance_method(name))
      end

      def replace(owner, name, original, method)
        define(owner, name, method)
        table = Native.replaced_in(owner)
        table[[self, name]] = [owner, original, Loaded.own(owner, name)]
        @tables[table] = true
      end

      # A stand-in that has to stay does just what the original did.
      def restore
        @tables.keys.each do |table|
          table.keys.select { |key| equal?(key.first) }.each do |key|
            owner, original, installed = table.delete(key)
            define(owner, key.last, original) if Loaded.own(owner, key.last) == installed && unnoticed?(owner)
          end
        end
      end

      # Whether a method can be defined there with no hook of the program's hearing of it, and perhaps acting on it.
      def unnoticed?(owner)
        hook = if Loaded.ask(owner, :singleton_class?)
          Loaded.reached(owner, :singleton_method_added)
        else
          Loaded.reached(Loaded.ask(owner, :singleton_class), :method_added)
        end
        !hook&.source_location && !Loaded.ask(owner, :frozen?)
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

# frozen_string_literal: true

module Rrtrace
  module Probes
    # Keeps the probes' `load_iseq` in front of other libraries', some of which never call super, while those
    # libraries find the chain as it would be without it.
    module Hooks
      # For the singleton class of InstructionSequence.
      module Prepending
        def prepend(*modules) = super.tap { Hooks.changed unless Hooks.own?(modules.first) }
      end

      # For InstructionSequence itself.
      module Definitions
        # require-hooks picks its way of working by whose method this is.
        def method(name) = super.then { |found| (found.super_method if Hooks.own?(found.owner)) || found }

        private

        def singleton_method_added(name) = super.tap { Hooks.changed if %i[load_iseq translate].include?(name) }

        def singleton_method_removed(name) = super.tap { Hooks.changed if name == :load_iseq }
      end

      # A module cannot move within a chain, so each turn at the front takes a new one.
      @modules = []
      @behind = []
      @turn = -1

      class << self
        def installed? = @modules.any?

        def install
          ISeq.extend(Definitions)
          ISeq.singleton_class.extend(Prepending)
          take_the_front
        end

        def own?(hook) = @modules.include?(hook)

        def changed
          take_the_front
          Probes.hooks_changed
        end

        # The block calls super. A hook whose turn is over is reached only through an alias or a kept Method, and
        # so stands for the method that was behind it, which its holder may since have overwritten.
        def call(turn, path, &behind)
          return (yield if turn == @turn) unless Native.main_ractor?
          (turn == @turn) ? Loader.load(path, &behind) : @behind[turn]&.call(path)
        end

        private

        # The VM calls a private hook too, and `respond_to?` then tells libraries that there is none.
        def take_the_front
          previous = @modules.last
          hook = Module.new
          hook.module_eval(<<~RUBY, __FILE__, __LINE__ + 1)
            def load_iseq(path) = ::Rrtrace::Probes::Hooks.call(#{@modules.size}, path) { super if defined?(super) }
          RUBY
          previous&.remove_method(:load_iseq)
          @behind << (ISeq.method(:load_iseq) if ISeq.respond_to?(:load_iseq, true))
          hook.send(:private, :load_iseq) unless ISeq.respond_to?(:load_iseq)
          @turn = @modules.push(hook).size - 1
          ISeq.singleton_class.prepend(hook)
        end
      end
    end
  end
end

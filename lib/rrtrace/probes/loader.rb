# frozen_string_literal: true

require_relative "cache"

module Rrtrace
  module Probes
    # Gives `require` and `load` the probed code of a file, through the VM's `load_iseq` hook. Other libraries use
    # that hook too, and where they change what a file means, they win.
    module Loader
      OWN_FILES = File.dirname(__FILE__, 2)
      BOOTSNAP_HOOK = "Bootsnap::CompileCache::ISeq::InstructionSequenceMixin"

      # Bootsnap prepends a hook that never calls super, so the probes' has to get back in front.
      module StayInFront
        def prepend(*modules) = super.tap { Loader.take_the_front unless Loader.own?(modules.first) }
      end

      # A module cannot move within a chain, so each turn at the front takes a copy of this one.
      module Hook
        def load_iseq(path) = Loader.load(path) { super if defined?(super) }
      end

      @hooks = []
      @asking = {}

      class << self
        attr_reader :loaded_earlier

        def installed? = @hooks.any?

        def install
          Worker.check
          @loaded_earlier = $LOADED_FEATURES.count { |path| path.end_with?(".rb") && !path.start_with?(OWN_FILES) }
          take_the_front
          ISeq.singleton_class.extend(StayInFront)
        end

        def own?(hook) = @hooks.include?(hook)

        def take_the_front = ISeq.singleton_class.prepend(@hooks.push(Hook.dup).last)

        # Nil lets Ruby compile the file. The block asks the hooks behind this one.
        def load(path, &behind)
          return yield if !Native.main_ractor? || @asking[path]
          return ask(path, &behind) if path.start_with?("#{OWN_FILES}/") || !Probes.wanted?(path)
          others = other_hooks
          bootsnap = others.any? { |hook| hook.name == BOOTSNAP_HOOK }
          return required(path, bootsnap) || ask(path, &behind) if others.size == (bootsnap ? 1 : 0)
          theirs = ask(path, &behind) or return required(path, bootsnap)
          Probes.list(path, "another library compiles it through load_iseq")
          theirs
        end

        # The probed code of a file whose own frame is called `label`, or nil.
        def compile(path, label, options = ISeq.compile_option, warn: true)
          return Probes.list(path, "probes would undo its tail-call optimisation") if options[:tailcall_optimization]
          Native.untraced do
            Cache.fetch(path, label, options) do |source, least_verbose|
              # Ruby repeats its own warnings about the file, in its own words.
              ISeq.compile(source, path, path, 1, options) if warn && ($VERBOSE || $VERBOSE == least_verbose)
            end
          end
        end

        private

        # Older copies of Hook are among those behind, and must only pass the question on.
        def ask(path)
          @asking[path] = true
          yield
        ensure
          @asking.delete(path)
        end

        def other_hooks = ISeq.singleton_class.ancestors.select { |hook| hook.method_defined?(:load_iseq, false) && !own?(hook) }

        def required(path, bootsnap)
          if Native.coverage?
            Probes.complain("Coverage is on, so files load without probes and their calls are not traced.")
            Probes.list(path, "Coverage is measuring it")
          elsif bootsnap
            as_bootsnap_would(path)
          else
            compile(path, "<top (required)>")
          end
        end

        # Bootsnap's frames are called <main>, and it can be told to freeze some files' string literals.
        def as_bootsnap_would(path)
          cache = Object.const_get("Bootsnap::CompileCache::ISeq")
          chosen = cache.compiler_selector&.call(path) || cache.default_compiler if cache.respond_to?(:compiler_selector)
          case chosen && cache.constants.find { |name| cache.const_get(name).equal?(chosen) }.to_s
          when nil, "DEFAULT" then compile(path, "<main>")
          when "FROZEN_STRING_LITERAL" then compile(path, "<main>", ISeq.compile_option.merge(frozen_string_literal: true))
          else Probes.list(path, "Bootsnap has a compiler of the program's own for it")
          end
        end
      end
    end
  end
end

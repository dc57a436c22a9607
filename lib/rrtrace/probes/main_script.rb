# frozen_string_literal: true

module Rrtrace
  module Probes
    # Probes the main script, which never passes through `load_iseq`. The VM offers each piece of code that it
    # compiles to InstructionSequence.translate, if there is such a method. Only the script's methods are
    # exchanged, so its top level, with DATA and switches such as -n, is Ruby's own.
    module MainScript
      # Places in InstructionSequence#to_a.
      DETAILS = 4
      TYPE = 9

      # A module, so that it neither replaces nor removes another library's method.
      module Hook
        def translate(code) = Native.main_ractor? ? MainScript.translate(code) : code
      end

      class << self
        # The script is still to come only while -r options are handled, when the outermost frame is a `require`.
        def await
          path = Process.argv0
          preloading = Thread.current == Thread.main && caller_locations&.last&.base_label == "require"
          return Probes.list(path, "it was running before the probes were loaded") unless preloading
          @path = path
          give_way
          ISeq.singleton_class.prepend(Hook) if @path
        end

        def give_way
          path = @path
          return unless path && Switches.translator?
          Probes.list(path, "InstructionSequence.translate is on")
          finish
        end

        def translate(code)
          path = @path
          return code unless path && code.path == path
          return code.tap { finish } if code.label == "<main>" && code.to_a[TYPE] == :main
          candidates = (@methods ||= probed_methods(path))[[code.label, code.first_lineno]]
          candidates&.[](place(code)) || code
        end

        private

        def finish
          Hook.remove_method(:translate)
          @path = @methods = nil
        end

        def probed_methods(path)
          return {} unless Probes.wanted?(path)
          top = %w[-e -].include?(path) ? Probes.list(path, "it is not a file") : Loader.compile(path, "<main>")
          pending = [top].compact #: Array[untyped]
          methods = {} #: Hash[untyped, Hash[untyped, untyped]]
          while (code = pending.pop)
            code.each_child { |child| pending << child }
            key = place(code) and (methods[[code.label, code.first_lineno]] ||= {})[key] = code
          end
          methods
        end

        # Nil unless it is a method.
        def place(code) = code.to_a.then { |parts| parts[DETAILS][:code_location] if parts[TYPE] == :method }
      end
    end
  end
end

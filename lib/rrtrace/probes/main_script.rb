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

      class << self
        # The script is still to come only while -r options are handled, when the outermost frame is a `require`.
        def await
          @path = Process.argv0
          preloading = Thread.current == Thread.main && caller_locations&.last&.base_label == "require"
          return Probes.list(@path, "it was running before the probes were loaded") unless preloading
          return Probes.list(@path, "another library uses InstructionSequence.translate") if ISeq.respond_to?(:translate)
          ISeq.define_singleton_method(:translate) { |code| MainScript.translate(code) }
        end

        def translate(code)
          return code unless code.path == @path
          return finish(code) if code.label == "<main>" && code.to_a[TYPE] == :main
          candidates = (@methods ||= probed_methods)[[code.label, code.first_lineno]]
          candidates&.[](place(code)) || code
        end

        private

        def finish(code)
          ISeq.singleton_class.remove_method(:translate)
          @methods = nil
          code
        end

        def probed_methods
          return {} unless Probes.wanted?(@path)
          top = %w[-e -].include?(@path) ? Probes.list(@path, "it is not a file") : Loader.compile(@path, "<main>", warn: false)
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

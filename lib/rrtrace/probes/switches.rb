# frozen_string_literal: true

module Rrtrace
  module Probes
    # The settings and hooks of Ruby's compiler that code compiled elsewhere cannot honour.
    module Switches
      class << self
        # The name of one that is on, or nil.
        def against_probes(options, script_lines)
          if Native.coverage? then "Coverage"
          elsif options[:tailcall_optimization] then "Tail-call optimisation"
          elsif options[:debug_frozen_string_literal] || $DEBUG then "The debugging of frozen string literals"
          elsif "".encoding != Encoding::UTF_8 then "Ruby's -K switch"
          elsif translator? then "InstructionSequence.translate"
          elsif script_lines then keeper_of_lines
          end
        end

        # Whether a library other than this one edits all the code that Ruby compiles.
        def translator?
          ISeq.respond_to?(:translate) &&
            ISeq.singleton_class.ancestors.any? { |owner| owner != MainScript::Hook && owner.method_defined?(:translate, false) }
        end

        private

        def keeper_of_lines
          return "RubyVM.keep_script_lines" if RubyVM.keep_script_lines
          "SCRIPT_LINES__" if Object.const_defined?(:SCRIPT_LINES__, false)
        end
      end
    end
  end
end

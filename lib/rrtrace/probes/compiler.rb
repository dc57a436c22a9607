# frozen_string_literal: true

require_relative "binary"
require_relative "definitions"
require_relative "origins"
require_relative "rewriter"

module Rrtrace
  module Probes
    # Turns a file's source into compiled code with probes. It changes $VERBOSE and listens to Warning, so it
    # belongs in the worker and never in the traced program.
    class Compiler
      # Counts warnings in place of printing them.
      module Warnings
        class << self
          attr_accessor :count

          # Whether the block draws any, with $VERBOSE as given.
          def any?(verbose)
            $VERBOSE = verbose
            before = count
            yield
            count > before
          ensure
            $VERBOSE = nil
          end
        end

        def warn(*, **) = Warnings.count += 1
      end
      Warnings.count = 0
      Warning.extend(Warnings)
      $VERBOSE = nil
      categories = Warning.respond_to?(:categories) ? Warning.categories : %i[deprecated experimental] #: Array[untyped]
      categories.each { |category| Warning[category] = true }

      ISeq = RubyVM::InstructionSequence

      SAMPLE = "def sample(word) = word.size\n[1].each { sample(local_variables).abs }\n"

      # Raises unless Binary's edits do on this Ruby what they should.
      def self.check
        compiler = new(SAMPLE, "sample.rb", "sample.rb", {})
        top = ISeq.load_from_binary(compiler.binary("<sample>")).to_a
        plain = ISeq.compile(SAMPLE).to_a
        return if top[5] == "<sample>" && top[4].slice(:node_ids, :code_location) == plain[4].slice(:node_ids, :code_location)
        raise Unsupported, "the compiled format of Ruby #{RUBY_VERSION} is not one that rrtrace knows"
      end

      # Loading compiles each regular expression again, which repeats the warnings about it.
      def self.warns_on_load?(binary) = Warnings.any?(true) { ISeq.load_from_binary(binary) }

      # Where `binary` had to leave methods as they are.
      attr_reader :skipped_lines

      # `options` are those of InstructionSequence.compile_option.
      def initialize(source, path, real_path, options)
        @source = source.dup.force_encoding(Encoding::UTF_8)
        @path = path
        @real_path = real_path
        @options = options
        @skipped_lines = []
      end

      # Whether Ruby warns about the file without -w. Known after `binary`.
      def warns? = @warns

      # Nil if the file has nothing to probe. `builtin` asks for the code that Native.link_probes completes.
      def binary(label, skip_tiny: false, builtin: true)
        definitions = Definitions.new(@source, skip_tiny: skip_tiny)
        return if definitions.all.empty?
        @warns = Warnings.any?(false) { compile(@source) } # raises SyntaxError if the fault is the file's own
        @builtin = builtin && @options.fetch(:specialized_instruction, true)
        rewriter, code = probe(definitions)
        return if rewriter.insertions.empty?
        binary = Binary.new(code.to_binary)
        binary.restore_places(Origins.new(@source, definitions.nodes, rewriter.text, rewriter.insertions))
        binary.hide_local(Rewriter::LOCAL)
        binary.relabel(label)
        binary.bytes
      end

      private

      def compile(text) = ISeq.compile(text, @path, @real_path, 1, @options)

      def attempt(definitions)
        rewriter = Rewriter.new(@source, definitions, builtin: @builtin)
        [rewriter, compile(rewriter.text)]
      rescue SyntaxError
        nil
      end

      def probe(definitions)
        kept = definitions.safe
        result = attempt(kept) || attempt(kept = able(kept)) or raise Unsupported, "Ruby cannot compile it with probes"
        @skipped_lines = (definitions.all - kept).map(&:line).uniq.sort
        result
      end

      # Those that Ruby compiles with probes, found by halving.
      def able(definitions)
        return definitions if attempt(definitions)
        definitions.one? ? [] : definitions.each_slice((definitions.size + 1) / 2).flat_map { |half| able(half) }
      end
    end
  end
end

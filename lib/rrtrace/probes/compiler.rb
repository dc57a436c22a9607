# frozen_string_literal: true

require_relative "binary"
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
        end

        def warn(*, **) = Warnings.count += 1
      end
      Warnings.count = 0
      Warning.extend(Warnings)
      Warning[:deprecated] = true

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

      # `options` are those of InstructionSequence.compile_option.
      def initialize(source, path, real_path, options)
        @source = source.dup.force_encoding(Encoding::UTF_8)
        @path = path
        @real_path = real_path
        @options = options
      end

      # The least $VERBOSE at which Ruby warns while compiling the file, or nil if it never does.
      def warns_from
        return unless warns?(true)
        !warns?(false)
      end

      # Nil if the file has nothing to probe.
      def binary(label, skip_tiny: false)
        rewriter = Rewriter.new(@source, skip_tiny: skip_tiny)
        return if rewriter.insertions.empty?
        text = rewriter.text
        binary = Binary.new(compile(text).to_binary)
        binary.restore_places(Origins.new(@source, text, rewriter.insertions))
        binary.hide_local(Rewriter::LOCAL)
        binary.relabel(label)
        binary.bytes
      end

      private

      def compile(text) = ISeq.compile(text, @path, @real_path, 1, @options)

      def warns?(verbose)
        $VERBOSE = verbose
        before = Warnings.count
        compile(@source)
        Warnings.count > before
      ensure
        $VERBOSE = nil
      end
    end
  end
end

# frozen_string_literal: true

require_relative "unsupported"

module Rrtrace
  module Probes
    # Puts probes into a file's source. It only inserts text, and never a line break, so every line keeps its
    # number and heredocs, magic comments and __END__ stay as they are.
    class Rewriter
      # Holds what the first probe returned. Binary takes it out of sight of `local_variables`.
      LOCAL = "__rrtrace_call"

      # Neither form has a branch, where the VM would look for interrupts. In the first, probes.c finds each symbol
      # once the code is loaded, and turns the instruction after it into a direct call of a C function.
      BUILTIN = [":#{LOCAL}_begins.size", "#{LOCAL}==:#{LOCAL}_ends"].freeze
      METHOD_CALLS = ["::Rrtrace::PROBES.probe_enter", "::Rrtrace::PROBES.probe_leave(#{LOCAL})"].freeze

      # `text` goes in before byte `offset` of the original.
      Insertion = Struct.new(:offset, :text)

      # In order of offset.
      attr_reader :insertions

      def initialize(source, definitions, builtin: true)
        raise Unsupported, "it uses the name #{LOCAL}" if source.b.include?(LOCAL)
        @source = source
        @enter, @leave = builtin ? BUILTIN : METHOD_CALLS
        @insertions = definitions.flat_map { |definition| probe(definition) }.sort_by(&:offset)
      end

      def text
        out = "".b
        taken = 0
        @insertions.each do |insertion|
          out << @source.byteslice(taken...insertion.offset).to_s.b << insertion.text
          taken = insertion.offset
        end
        (out << @source.byteslice(taken..).to_s.b).force_encoding(@source.encoding)
      end

      private

      # The method's own `end` closes the inserted `begin`, so its rescue, else and ensure clauses run inside
      # the probes. A semicolon after that `begin` would change the line of a lone inner one in backtraces.
      def probe(definition)
        opening = definition.endless ? " begin;#{LOCAL}=#{@enter};" : ";#{LOCAL}=#{@enter};begin "
        [Insertion.new(definition.body, opening), Insertion.new(definition.finish, ";ensure #{@leave};end")]
      end
    end
  end
end

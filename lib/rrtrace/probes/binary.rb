# frozen_string_literal: true

require_relative "unsupported"

module Rrtrace
  module Probes
    # Edits what InstructionSequence#to_binary gives, to undo the marks that compiling a rewritten string
    # leaves: the label "<compiled>", shifted node numbers and columns, and the probes' local variable. Ruby has
    # no API for these. The format is compile.c's, and Compiler.check proves that this Ruby still uses it.
    class Binary
      PLACEHOLDER = "<compiled>"

      # Where the header holds the total size, and then the counts and offsets of the two tables.
      SIZE_AT = 12
      TABLES_AT = 20

      # The numbers that open each instruction sequence, up to the last one that matters here.
      FIELDS = %i[
        type size code_at code_size flags parameters lead optional optional_at rest post_start post block keywords_at
        path base_label label line node first_line first_column last_line last_column info_at positions_at info_count
      ].freeze

      STRING = 0x05
      SYMBOL = 0x14

      Number = Struct.new(:value, :at, :width)

      attr_reader :bytes

      def initialize(bytes)
        @bytes = bytes.b
        sequence_count, object_count, sequences_at, @objects_at = words(TABLES_AT, 4)
        @objects = words(@objects_at, object_count)
        @sequences = words(sequences_at, sequence_count).to_h do |at|
          [at, FIELDS.zip(numbers(at, FIELDS.size)).to_h]
        end
      end

      # Names the file's own frame, and with it "block in ..." and the like.
      def relabel(label)
        @sequences.values.flat_map { |fields| [fields[:label].value, fields[:base_label].value] }.uniq.each do |index|
          text = text_of(index, STRING)
          replace_text(index, text.sub(PLACEHOLDER, label)) if text&.end_with?(PLACEHOLDER)
        end
      end

      # Ruby lists only those locals whose names could be written in source.
      def hide_local(name)
        index = @objects.each_index.find { |candidate| text_of(candidate, SYMBOL) == name }
        replace_text(index, "%#{name}") if index
      end

      def restore_places(origins)
        @sequences.each do |at, fields|
          own = origins.node(fields[:node].value) || 0
          overwrite(fields[:node], own)
          overwrite(fields[:first_column], origins.column(fields[:first_line].value, fields[:first_column].value))
          overwrite(fields[:last_column], origins.column(fields[:last_line].value, fields[:last_column].value))
          restore_nodes(at - fields[:info_at].value, fields[:info_count].value, origins, own)
        end
      end

      private

      # Each entry is a line, a node and events.
      def restore_nodes(at, count, origins, fallback)
        count.times do
          node = number(at + width(at))
          overwrite(node, origins.node(node.value) || fallback)
          at = node.at + node.width
          at += width(at)
        end
      end

      def words(at, count) = @bytes.unpack("L#{count}", offset: at)

      def byte(at) = @bytes.getbyte(at) || raise(Unsupported, "its compiled code is not as expected")

      # The zeros at the low end of a number's first byte count the bytes that follow it, highest first.
      def width(at)
        first = byte(at)
        first.zero? ? 9 : (first & -first).bit_length
      end

      def number(at)
        width = width(at)
        value = byte(at) >> width
        1.upto(width - 1) { |index| value = value << 8 | byte(at + index) }
        Number.new(value, at, width)
      end

      def numbers(at, count) = Array.new(count) { number(at).tap { |read| at += read.width } }

      # Keeps the width, so nothing moves. Nine bytes hold a negative number, which means "none" and stays.
      def overwrite(number, value)
        return if value == number.value || number.width == 9 || value.bit_length > 7 * number.width
        (number.width - 1).downto(1) do |index|
          @bytes.setbyte(number.at + index, value & 0xff)
          value >>= 8
        end
        @bytes.setbyte(number.at, (value << 1 | 1) << (number.width - 1))
      end

      # A string or a symbol is a byte of type and flags, its encoding, its size and its bytes.
      def text_of(index, type)
        return unless byte(@objects[index]) & 0x3f == type
        size = numbers(@objects[index] + 1, 2).last
        @bytes.byteslice(size.at + size.width, size.value)
      end

      # The new text goes at the end, and the table points there.
      def replace_text(index, text)
        encoding = number(@objects[index] + 1)
        head = @bytes.byteslice(@objects[index], 1 + encoding.width).to_s
        @objects[index] = @bytes.bytesize
        @bytes << head << [0, text.bytesize].pack("CQ>") << text
        @bytes[@objects_at + 4 * index, 4] = [@objects[index]].pack("L")
        @bytes[SIZE_AT, 4] = [@bytes.bytesize].pack("L")
      end
    end
  end
end

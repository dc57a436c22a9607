# frozen_string_literal: true

require_relative "libraries"

module Rrtrace
  # One request, job, test or `capture` block: a span, which is saved if it turns out slow. Units of one group are
  # the same work on other data. Make one inside Native.untraced.
  class Unit
    # The innermost one that is running on this fiber, or nil.
    def self.current = Native.current_unit

    # Those of any thread that have been running for that many seconds, oldest first.
    def self.running(longer_than: 0) = Native.running_units(longer_than)

    attr_reader :kind, :name, :group, :position, :saver, :thread

    # The span of a distributed trace that stands for this unit, or nil.
    attr_accessor :traceparent

    def initialize(kind, name, group, saver, slower_than)
      @kind = kind
      @name = name
      @group = group
      @saver = saver
      Counters.read
      @slower_than = slower_than
      @thread = Thread.current
      @traceparent = nil
      Libraries.unit_begins(self)
      @position = Native.position
      @began = Native.now
    end

    # Runs the block as the whole of this unit, and returns its value.
    def run(args = {}, &block)
      Native.unit_span(self, @kind, @name, @group, args, &block)
    ensure
      finish
    end

    def seconds = Native.now - @began

    # False once it has finished.
    def slow?
      limit = @slower_than
      limit ? seconds >= limit : false
    end

    def finish
      slow = slow?
      @slower_than = nil
      Native.untraced { save } if slow
    end

    # A request's own variables would show all of its headers.
    def inspect = "#<#{self.class} #{@name}>"

    # It holds nothing that a client chose. core/save/saved_requests.c knows its form.
    def file_name = "#{[*name_parts, "#{(seconds * 1000).round}ms"].join("-")}.rrtrace"

    private

    def save = @saver&.save(self)

    def name_parts = [@kind.name, Native.utc_time, Native.pid.to_s, group&.then { |text| word(text) }].compact

    def word(text) = text.b.gsub(/\W+/, "_")[0, 64].to_s.force_encoding(Encoding::US_ASCII)
  end
end

# frozen_string_literal: true

require_relative "options"

module Rrtrace
  # How long a request or a job may take, by its path or its class. A String stands for itself and what lies below it.
  class Thresholds
    def initialize(usual, own, ignored)
      raise UsageError, "thresholds must be a Hash of seconds, not #{own.inspect}" unless Hash === own

      @usual = usual
      @streams = [*ignored].include?(:streams)
      own = own.map { |rule, seconds| [pattern(rule), Options.amount("the threshold for #{rule.inspect}", seconds).to_f] }
      expressions, texts = ([*ignored] - [:streams]).partition { |rule| Regexp === rule }
      # One search is quicker than many.
      expressions << Regexp.union(texts.map { |text| pattern(text) }) if texts.any?
      @rules = own + expressions.map { |expression| [expression, nil] }
    end

    def ignore_streams? = @streams

    # Seconds, or nil for what is ignored.
    def [](text)
      # Servers give a path as bytes.
      text = text.dup.force_encoding(Encoding::UTF_8) if String === text && !text.ascii_only?
      @rules.each { |pattern, seconds| return seconds if pattern.match?(text) }
      @usual
    rescue ArgumentError, EncodingError, RegexpError, TypeError # a path may be any bytes
      @usual
    end

    private

    def pattern(rule)
      case rule
      when Regexp then rule
      when "/" then %r{\A/\z}
      when String then %r{\A#{Regexp.escape(rule.chomp("/"))}(?:/|::|\z)}
      else raise UsageError, "a path or a job's class must be given as a String or a Regexp, not #{rule.inspect}"
      end
    end
  end
end

# frozen_string_literal: true

require_relative "options"

module Rrtrace
  # How long a request or a job may take, by its path or its class. A String stands for itself and what lies below it.
  class Thresholds
    def initialize(usual, own, ignored)
      raise UsageError, "thresholds must be a Hash of seconds, not #{own.inspect}" unless Hash === own

      @usual = usual
      @streams = [*ignored].include?(:streams)
      own = own.map { |rule, seconds| [(Regexp === rule) ? rule : pattern([rule]), Options.amount("the threshold for #{rule.inspect}", seconds).to_f] }
      expressions, texts = ([*ignored] - [:streams]).partition { |rule| Regexp === rule }
      expressions << pattern(texts) if texts.any?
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

    # One for all the texts, with one anchor, since every request is matched against it.
    def pattern(texts)
      starts = texts.map do |text|
        raise UsageError, "a path or a job's class must be given as a String or a Regexp, not #{text.inspect}" unless String === text

        (text == "/") ? "/\\z" : Regexp.escape(text.chomp("/"))
      end
      %r{\A(?:#{starts.join("|")})(?:/|::|\z)}
    end
  end
end

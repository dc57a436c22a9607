# frozen_string_literal: true

require_relative "defines/feed"

module Rrtrace
  # `--events defines`. The extension records each definition that the feed hears of.
  module Defines
    def self.start(_options) = Feed.subscribe(self, [])

    def self.stop = Feed.unsubscribe(self)
  end
end

# frozen_string_literal: true

require_relative "always_on"
require_relative "flight"
require_relative "unit"

module Rrtrace
  # One run of a `capture` block. In the production mode it is saved as a request is. Elsewhere there is no cap, and
  # the file is whole when the block returns.
  class Capture < Unit
    # Code that is written for the production mode also runs in consoles and tests, and with that mode switched off.
    def self.off?(slower_than) = !AlwaysOn.running? && ((slower_than.nil? && AlwaysOn.intended) || AlwaysOn.switch == false)

    def initialize(slower_than, dir, name)
      shared = AlwaysOn.saver
      slower_than = shared.slower_than if slower_than.nil? && shared
      unless slower_than.is_a?(Numeric) && slower_than.real? && !slower_than.to_f.nan? # steep:ignore NoMethod
        raise UsageError, "slower_than must be a number of seconds, not #{slower_than.inspect}"
      end

      saver = dir ? shared&.with({dir:}) : shared
      @dir = Options.path(:dir, dir || Saver::DEFAULTS[:dir]) unless saver
      name = name.to_s
      Rrtrace.start(mode: :flight)
      super(:capture, name, name, saver, slower_than.to_f) # steep:ignore NoMethod
    end

    private

    def save
      return super if @saver
      return unless Session.flight?

      file = "#{label}-#{Native.local_time}-#{(seconds * 1000).round}ms-#{Native.unique}.rrtrace"
      SaveHooks.announce(Flight.save("#{@dir}/#{file}", from: @position), self)
    rescue Error => error
      Native.say(error.message)
    end

    def name_parts = [label, Native.utc_time, Native.pid.to_s, "capture"]

    def label = @name.b.gsub(/[^\w-]+/, "_")[0, 64].to_s.force_encoding(Encoding::US_ASCII)
  end
end

# frozen_string_literal: true

require_relative "libraries"
require_relative "options"
require_relative "overdue"
require_relative "saver"
require_relative "session"

module Rrtrace
  # The production mode: exact calls in the application's own files, and samples for all the rest.
  module AlwaysOn
    # An exception's message may quote a request, so raises are not among them.
    EVENTS = %i[calls samples gc threads syscalls locks loads counters].freeze
    BUFFER = 12 << 20

    @session = nil
    @saver = nil
    @intended = false

    class << self
      # Whether the program counts on this mode's defaults, though the mode is off in this process.
      attr_accessor :intended

      def start(listen: !Programs::WINDOWS, overdue_after: Overdue::SECONDS, **given)
        Options.amount(:overdue_after, overdue_after) if overdue_after
        saver = Saver.new(given.slice(*Saver::DEFAULTS.keys), wait: false)
        options = Options.new(engine: :probes, events: EVENTS, buffer: BUFFER, **own_files(given), **given.except(*Saver::DEFAULTS.keys), mode: :flight)
        off = switch == false
        @intended ||= off
        return false if off || !Session.start(options)

        @session = options
        @saver = saver
        Libraries.attach
        Overdue.watch(overdue_after, saver) if overdue_after
        start_listening if listen
        true
      end

      def running? = !@session.nil? && @session.equal?(Session.options)

      # What requests, jobs and `capture` blocks share while this mode is running, and otherwise nil.
      def saver = (@saver if running?)

      # What RRTRACE_ENABLED says: true, false, or nil for nothing.
      def switch
        word = ENV["RRTRACE_ENABLED"].to_s
        !%w[0 false no off].include?(word.downcase) unless word.empty?
      end

      private

      # What lies in the current folder and is not an installed gem.
      def own_files(given)
        return {} if given[:only]

        gems = defined?(::Gem) ? ::Gem.path : [] #: Array[String]
        {only: below(File.absolute_path(".")), except: ["vendor/**", *gems.map { |folder| below("#{folder}/gems") }]}
      end

      def below(folder) = "#{folder.b.chomp("/").gsub(/[\\*?\[\]{}]/) { |special| "\\#{special}" }}/**".force_encoding(folder.encoding)

      # A server that cannot be attached to is still worth tracing.
      def start_listening
        Listener.start
      rescue Error => error
        Native.say(error.message)
      end
    end
  end
end

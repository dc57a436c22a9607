# frozen_string_literal: true

require_relative "options"
require_relative "session"

module Rrtrace
  # The production mode: exact calls in the application's own files, and samples for all the rest.
  module AlwaysOn
    # An exception's message may quote a request, so raises are not among them.
    EVENTS = %i[calls samples gc threads syscalls].freeze
    BUFFER = 16 << 20

    # When and where the middleware saves a request, and `capture` a block.
    SAVING = {slower_than: 0.5, dir: "tmp/traces", saves_per_minute: 10, max_bytes: 256 << 20}.freeze

    @session = nil
    @saving = SAVING

    class << self
      def start(listen: true, **given)
        saving = checked(SAVING.merge(given.slice(*SAVING.keys)))
        options = Options.new(engine: :probes, events: EVENTS, buffer: BUFFER, **own_files(given), **given.except(*SAVING.keys), mode: :flight)
        return false unless Session.start(options)

        @session = options
        @saving = saving
        start_listening if listen
        true
      end

      def running? = !@session.nil? && @session.equal?(Session.options)

      # The settings for saving: those that are given, and for the rest this mode's if it is running.
      def saving(**given) = (running? ? @saving : SAVING).merge(given)

      # The folder is made absolute, since the program may change its own.
      def checked(saving)
        saving.except(:dir).each do |key, value|
          raise UsageError, "#{key} must be a number, 0 or more, not #{value.inspect}" unless Numeric === value && value.real? && value >= 0
        end
        saving.merge(dir: Options.path(:dir, saving[:dir]))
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

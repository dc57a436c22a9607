# frozen_string_literal: true

require_relative "../rrtrace"

module Rrtrace
  # The engine that leaves the JIT on. Files loaded after this one have two calls compiled into each method,
  # which record while a session with `engine: :probes` is on.
  module Probes
    # A program with more unprobed files than this does not name the rest in a trace.
    MOST_NOTES = 100

    # Ends with a slash. File and Dir are never used in the program's process, where a test may have stubbed them.
    OWN_FOLDER = __FILE__.delete_suffix("probes.rb").freeze

    ISeq = RubyVM::InstructionSequence
    private_constant :ISeq

    require_relative "probes/hooks"
    require_relative "probes/loader"
    require_relative "probes/main_script"

    @skip_tiny = ENV["RRTRACE_SKIP_TINY"] == "1"
    @unprobed = {}
    @complaints = []

    class << self
      # Whether files that load from now on leave their tiny leaf methods without probes.
      attr_accessor :skip_tiny

      # Whether the session's `only` and `except` also decide which files get probes, which outlasts it.
      attr_writer :filtered

      def loaded? = Hooks.installed?

      # The files that had to load as they are, and the methods, as "path:line", each with the reason.
      def unprobed = @unprobed.dup

      # `start` and `stop` are for Session.
      def start(options)
        @filtered = options.only.any? || options.except.any?
        return unless Native.probes_active?
        @listed = 0
        note_limits(options)
        @unprobed.each { |path, reason| note_unprobed(path, reason) }
      end

      def stop = @filtered = false

      # The rest is for the modules that load files.
      def hooks_changed
        BootsnapCache.attach
        MainScript.give_way
      end

      def wanted?(path)
        return false if path.start_with?(OWN_FOLDER)
        return true unless @filtered
        return true if Native.filter_keeps?(path)
        @left_out = true
        false
      end

      def list(path, reason)
        note_unprobed(path, reason) if Native.probes_active? && !@unprobed.key?(path)
        @unprobed[path] = reason
        nil
      end

      # For what spoils the whole trace: said once on stderr, and in every session's notes.
      def complain(text)
        return if @complaints.include?(text)
        @complaints << text
        Rrtrace.say(text)
        Native.note(:probes_trouble, text) if Native.probes_active?
      end

      private

      def note_limits(options)
        Native.note(:probes_limits, "Probes cannot see C calls, blocks, methods made by define_method or attr_accessor, code in " \
          "evaluated strings, or files loaded before the probes (#{@loaded_earlier} in this process).")
        Native.note(:probes_no_hooks, "C calls and blocks were asked for in vain: the probes engine installs no call hook.") if options.events.intersect?(%i[c_calls blocks])
        Native.note(:probes_as_calls, "On this Ruby, probes are calls of C methods, which cost more.") unless Cache::BUILTIN
        Native.note(:probes_skip_tiny, "Tiny leaf methods have no probes.") if skip_tiny
        Native.note(:probes_filtered, "Files that the only and except options of an earlier session left out have no probes.") if @left_out
        @complaints.each { |text| Native.note(:probes_trouble, text) }
      end

      def note_unprobed(path, reason)
        @listed += 1
        Native.note(:file_unprobed, "No probes in #{path.b}: #{reason.b}.") if @listed <= MOST_NOTES
        Native.note(:file_unprobed, "More files have no probes: Rrtrace::Probes.unprobed lists them.") if @listed == MOST_NOTES + 1
      end
    end

    Worker.check
    @loaded_earlier = $LOADED_FEATURES.count { |path| path.end_with?(".rb") && !path.start_with?(OWN_FOLDER.chop) }
    Hooks.install
    BootsnapCache.attach
    MainScript.await
  end
end

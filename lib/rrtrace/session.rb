# frozen_string_literal: true

require_relative "extension"
require_relative "collector"
require_relative "counters"

module Rrtrace
  # The one trace that a process can have running.
  module Session
    # A child joins the trace when the VM first looks for interrupts, which `fork { exit! }` never makes it do.
    # The return from any Ruby method does. A hook on C calls needs no such help, as it sees `exit!`.
    module Forks
      def _fork = super
    end

    # Its finalizer ends the trace. That takes the object's id, for which Ruby 4.0 makes room in every later instance
    # of its class and of the subclasses. With a plain Object, the program's own objects would grow.
    class LastObject; end

    @options = nil
    @companions = []
    @began_under_jit = {}

    class << self
      attr_reader :options

      def started? = !@options.nil?

      def flight? = @options&.mode == :flight

      def jit? = %i[YJIT ZJIT].any? { |name| RubyVM.const_defined?(name) && RubyVM.const_get(name).enabled? }

      # Joins the collector at `address`, which writes `output`, or else starts one if the options call for it.
      def start(options, address: nil, output: nil)
        return false unless started? || Native.reserve_memory
        return false if @options

        @options = options
        @pid = Native.pid
        Native.untraced do
          companions = companions_for(options)
          companions.each { |companion| companion.check(options) if companion.respond_to?(:check) }
          stop_at_exit
          sees_c_calls = options.call_hooks? && options.events.include?(:c_calls)
          Process.singleton_class.prepend(Forks) unless flight? || sees_c_calls
          collector = Collector.launch(options) unless address || flight?
          next false unless @options.equal?(options) # another thread stopped it while the collector was starting

          Native.start({**options.to_h, call_hooks: options.call_hooks?}, address || collector&.address, output || collector&.output, facts(options))
          companions.each do |companion|
            companion.start(options)
            @companions << companion
          end
          note_compiled_code(options)
          Counters.read
          running = true
        ensure
          collector&.release
          shut_down if !running && @options.equal?(options)
        end
      end

      def stop
        options = @options or return false

        Native.untraced do
          note_threads
          Native.census(true) unless flight?
          Counters.read(now: true)
          options.output&.then { |output| Flight.save(own_path(output), from: nil, collect: true) if flight? }
        ensure
          shut_down
        end
        true
      end

      private

      # These events put functions in the place of Ruby's own, for good. Compiled code keeps the function that it saw.
      def note_compiled_code(options)
        (options.events & %i[locks loads]).each do |event|
          next unless @began_under_jit.fetch(event) { @began_under_jit[event] = jit? }
          Native.note(:"#{event}_after_jit", "A JIT was on before `#{event}` was, so they are not seen in the code that it had compiled by then.")
        end
      end

      # A thread that is still waiting has not been sampled since it began to.
      def note_threads
        Native.read_thread_names
        Native.sample_threads if @options&.then { |options| options.events.include?(:samples) || (flight? && options.output) }
      end

      # A forked child must not save over its parent's file.
      def own_path(output)
        ending = File.extname(output)
        (@pid == Native.pid) ? output : "#{output.delete_suffix(ending)}.#{Native.pid}#{ending}"
      end

      def shut_down
        @companions.pop.stop while @companions.any?
      ensure
        @companions.clear
        @options = nil # first, since the stop lets other threads run, and can be interrupted
        Native.stop
        Native.finish_saves
      end

      # The parts of a trace that are written in Ruby, loaded only when they are wanted.
      def companions_for(options)
        wanted = {Probes: options.engine == :probes, Targets: options.target.any?, Watches: options.watch.any?,
                  Defines: options.events.include?(:defines)}
        wanted.filter_map do |name, needed|
          next unless needed

          require_relative name.name.downcase
          Rrtrace.const_get(name)
        end
      end

      # An at_exit hook would run before those registered earlier, in which test runners do their work.
      # Finalizers run after them all, but also after the other threads have gone, along with their names.
      def stop_at_exit
        @last_object ||= LastObject.new.tap do |object|
          at_exit do
            Native.untraced { note_threads }
            Native.census_at_exit
          end
          ObjectSpace.define_finalizer(object, ->(_id) { Native.untraced { stop_or_say } })
        end
      end

      # An earlier stop may have been interrupted while it waited for saves.
      def stop_or_say
        stop
        Native.finish_saves
      rescue Error => error
        Native.say(error.message)
      end

      def facts(options)
        {ruby: RUBY_VERSION, engine: options.engine.name, events: options.events.join(","), mode: options.mode.name,
         directory: directory, command: $PROGRAM_NAME}
      end

      def directory
        File.absolute_path(".")
      rescue SystemCallError
        "" # it has been deleted
      end
    end
  end
end

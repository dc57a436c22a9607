# frozen_string_literal: true

require_relative "defines/feed"
require_relative "watches/planner"
require_relative "watches/writers"

module Rrtrace
  # `--watch`: finds the code and the writers that can assign each variable, and traces those alone.
  module Watches
    Loaded = Defines::Loaded
    private_constant :Loaded

    # One variable, of any object or of those of one class.
    class Watch
      FORM = /\A(?:(?:::)?([[:upper:]][[:word:]]*(?:::[[:upper:]][[:word:]]*)*)[#.]?)?(@@?(?!\d)(?:\w|[^[:ascii:]])+)\z/

      attr_reader :text, :module_name, :name

      def initialize(given)
        @text = given.dup.force_encoding(Encoding::UTF_8).scrub
        @module_name, name = FORM.match(@text)&.captures
        raise UsageError, "watch #{@text.inspect} is not a variable's name, such as @total, Order@total or @@count" unless name

        @name = name.to_sym
      end
    end

    @watches = []

    class << self
      def check(options)
        options.watch.each { |text| Watch.new(text) }
        raise Error, "this build of rrtrace cannot watch variables on Ruby #{RUBY_VERSION}" unless Native::CAN_WATCH
      end

      def start(options)
        @pid = Process.pid
        @watches = options.watch.uniq.map { |text| Watch.new(text) }
        names = @watches.map(&:name).uniq
        Native.start_watches(@watches.map { |watch| [watch.module_name, watch.name, false] })
        planner = @planner = Planner.new(names)
        writers = @writers = Writers.new(names)
        @compiled = Loaded.on_compiled(names) { |code, event| plan_script(planner, code, event) }
        Loaded.guarded { loaded_code(writers).each { |code| planner.plan(code) } }
      end

      def stop
        @compiled&.disable
        @writers&.release
        @planner&.release
        @watches.zip(Native.stop_watches) { |watch, matched| report(watch) if !matched && Process.pid == @pid }
        @watches = []
      end

      private

      def plan_script(planner, code, event)
        runner, position = Native.compiling_frame(event)
        planner.plan_script(code, runner, position)
      end

      # Shows the writers the methods that have no code.
      def loaded_code(writers)
        found = Native.running_frames.map(&:first)
        Loaded.owners.each do |owner|
          Loaded.each_method(owner) do |name, method|
            code = Loaded.code_of(method)
            code ? found << code : writers.consider(owner, name, method)
          end
        end
        (found + ObjectSpace.each_object(Proc).filter_map { |block| Loaded.code_of(block) }).uniq
      end

      def report(watch)
        text = "watch #{watch.text} never matched: #{why_not(watch)}"
        Native.note(:watch_unmatched, text)
        Rrtrace.say(text)
      end

      def why_not(watch)
        module_name = watch.module_name
        modules = Loaded.modules.filter_map { |mod| Loaded.name_of(mod) }
        if module_name && !modules.include?(module_name)
          return "no class or module is called #{module_name}#{Native.suggest(module_name, modules)}"
        end

        others = Symbol.all_symbols.select { |symbol| symbol.name.getbyte(0) == "@".ord } - [watch.name]
        "nothing assigned it#{Native.suggest(watch.name.name, others.map(&:name))}"
      end
    end
  end
end

# frozen_string_literal: true

require_relative "defines/feed"

module Rrtrace
  # `--target`: finds each method, now or whenever it is defined, and enables a TracePoint on it alone.
  module Targets
    Loaded = Defines::Loaded
    private_constant :Loaded

    # `home` is the latest module of that name, and `found` tells whether it ever had the method.
    class Target
      FORM = /\A(?:::)?([[:upper:]][^#.:\s]*(?:::[[:upper:]][^#.:\s]*)*)([#.])(\S+)\z/

      attr_reader :text, :module_name, :name, :singleton
      attr_accessor :home, :found

      def initialize(given)
        @text = given.dup.force_encoding(Encoding::UTF_8).scrub
        module_name, separator, name = FORM.match(@text)&.captures
        raise UsageError, "target #{@text.inspect} is not a method's name, such as Order#total or Order.find" unless module_name && name

        @module_name = module_name
        @name = name.to_sym
        @singleton = separator == "."
      end
    end

    @targets = []
    @trace_points = Defines::TracePoints.new

    class << self
      def check(options) = options.target.each { |text| Target.new(text) }

      def start(options)
        @pid = Process.pid
        @targets = options.target.uniq.map { |text| Target.new(text) }
        Native.start_targets(@targets.map { |target| [target.module_name, target.name, target.singleton] })
        Defines::Feed.subscribe(self, @targets.map(&:name))
        Loaded.modules.each { |mod| look_in(mod) }
        # A class that only inherits the method defines nothing, but its body ends.
        @class_ends = TracePoint.new(:end) { |event| Loaded.guarded { look_in(event.self) } }.tap(&:enable)
      end

      def stop
        @class_ends&.disable
        Defines::Feed.unsubscribe(self)
        @trace_points.release
        @targets.zip(Native.stop_targets) { |target, called| report(target) if !called && Process.pid == @pid }
        @targets = []
      end

      def added(owner, name, receiver)
        return unless Module === receiver

        look_in(receiver)
        @targets.each { |target| enable(target) if target.name == name }
        return if Loaded.name_of(receiver)

        # `Order = Class.new { ... }` gets its name afterwards. The extension checks it at each call.
        method = Loaded.own(owner, name)
        @trace_points.at_method(method) { Native.target_tracepoint(method.original_name, false) } if method
      end

      private

      def look_in(mod)
        name = Loaded.name_of(mod)
        @targets.each do |target|
          next unless target.module_name == name

          target.home = mod
          enable(target)
        end
      end

      def enable(target)
        home = target.home or return
        owner = target.singleton ? Loaded.ask(home, :singleton_class) : home
        method = Loaded.own(owner, target.name) || Loaded.reached(owner, target.name) or return
        target.found = true
        name = method.original_name
        in_ruby = @trace_points.at_method(method) { Native.target_tracepoint(name, false) }
        # Some of Ruby's built-in methods are written in Ruby and yet report their calls as C calls.
        return if in_ruby && !method.source_location&.first&.start_with?("<internal:")

        @trace_points.everywhere(name) { Native.target_tracepoint(name, true) }
      end

      def report(target)
        why = target.found ? "it was never called" : "no such method was defined#{Native.suggest(target.text, method_names)}"
        text = "target #{target.text} never matched: #{why}"
        Native.note(:target_unmatched, text)
        Rrtrace.say(text)
      end

      def method_names
        Loaded.modules.flat_map do |mod|
          name = Loaded.name_of(mod)
          next [] if name.nil? || name.start_with?("Rrtrace")

          {"#" => mod, "." => Loaded.ask(mod, :singleton_class)}.flat_map do |separator, owner|
            Loaded.method_names(owner).map { |method| name.b + separator + method.name.b }
          end
        end
      end
    end
  end
end

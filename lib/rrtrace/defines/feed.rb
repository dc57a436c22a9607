# frozen_string_literal: true

require_relative "trace_points"
require_relative "replacements"

module Rrtrace
  module Defines
    # Tells subscribers of the methods that get defined; ext/rrtrace/sources/definitions.c says how.
    module Feed
      HOOKS = %i[method_added singleton_method_added].freeze

      @subscribers = {}
      @names = {}
      @trace_points = TracePoints.new
      @replacements = Replacements.new

      class << self
        # Calls `subscriber.added(owner, name, receiver)` for each later definition of one of the names.
        def subscribe(subscriber, names)
          start if @subscribers.empty?
          @subscribers[subscriber] = names
          names.each { |name| @names[name] = true }
        end

        def unsubscribe(subscriber)
          stop if @subscribers.delete(subscriber) && @subscribers.empty?
        end

        def added(owner, name, receiver)
          Loaded.guarded do
            follow_override(owner, name) if HOOKS.include?(name)
            @subscribers.each { |subscriber, names| subscriber.added(owner, name, receiver) if names.include?(name) }
          end
        end

        private

        def start
          @names = HOOKS.to_h { |name| [name, true] }
          Native.hear_definitions(self, @names)
          @replacements.replace_built_in(Module, :method_added, Native::DefinitionHooks)
          @replacements.replace_built_in(BasicObject, :singleton_method_added, Native::DefinitionHooks)
          Loaded.owners.each { |owner| HOOKS.each { |name| follow_override(owner, name) } }
          # Only `def self.singleton_method_added` itself hears of its definition.
          @compiled = Loaded.on_compiled([:singleton_method_added]) { |code| follow_overrides_in(code) }
          Native.running_frames.map(&:first).uniq.each { |code| follow_overrides_in(code) }
        end

        def stop
          @compiled&.disable
          @trace_points.release
          @replacements.restore
          Native.hear_definitions(nil, {})
        end

        # An override with no named parameter can only hand the name on to `super`.
        def follow_override(owner, name)
          method = Loaded.own(owner, name) or return
          _, parameter = method.parameters.first
          @trace_points.at_method(method) { Native.override_tracepoint(parameter) } if local?(parameter)
        end

        def follow_overrides_in(code)
          parameter = code.to_a[10].first if code.label == "singleton_method_added"
          @trace_points.at(code) { Native.override_tracepoint(parameter) } if local?(parameter)
          code.each_child { |child| follow_overrides_in(child) }
        end

        def local?(parameter) = parameter.is_a?(Symbol) && !parameter.start_with?("*", "&", ".") && !parameter.match?(/\A_\d\z/)
      end
    end
  end
end

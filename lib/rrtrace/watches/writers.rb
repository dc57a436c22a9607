# frozen_string_literal: true

module Rrtrace
  module Watches
    # Follows the writes that run no instructions: those of attr_writer, instance_variable_set and
    # class_variable_set. ext/rrtrace/sources/watches/writers.c has the methods that stand in for them.
    class Writers
      def initialize(variables)
        of_classes, of_objects = variables.partition { |variable| variable.start_with?("@@") }
        @names = of_objects.map { |variable| :"#{variable.name.delete_prefix("@")}=" }
        @replacements = Defines::Replacements.new
        @trace_points = Defines::TracePoints.new
        @replacements.replace_built_in(Module, :class_variable_set, Native::Writers) if of_classes.any?
        return if of_objects.empty?

        @replacements.replace_built_in(Kernel, :instance_variable_set, Native::Writers)
        Defines::Feed.subscribe(self, @names)
      end

      def added(owner, name, _receiver) = Loaded.own(owner, name)&.then { |method| consider(owner, name, method) }

      # Of the methods with no code, only those of attr_writer have a place in the source.
      def consider(owner, name, method)
        writer = method.original_name
        return unless @names.include?(writer) && method.source_location
        return if Loaded.code_of(method)

        if @replacements.unnoticed?(owner)
          @replacements.replace(owner, name, method, Native.recording_writer(writer))
        else
          @trace_points.everywhere([method.owner.__id__, writer]) { Native.writer_tracepoint(method.owner, writer) }
        end
      end

      def release
        Defines::Feed.unsubscribe(self)
        @replacements.restore
        @trace_points.release
      end
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  module Defines
    # Looks at the program's modules and code. A module may override `name` or `instance_method`, so only
    # Ruby's own versions are called.
    module Loaded
      SEQUENCE = RubyVM::InstructionSequence
      REFLECTION = %i[name instance_method instance_methods private_instance_methods method_defined? private_method_defined?
        protected_method_defined? singleton_class? singleton_class frozen? define_method private protected public]
        .to_h { |name| [name, Module.instance_method(name)] }.freeze

      class << self
        def ask(mod, question, *arguments) = REFLECTION.fetch(question).bind_call(mod, *arguments)

        # Nil until the module has its lasting name.
        def name_of(mod) = ask(mod, :name)&.then { |name| name unless name.start_with?("#") }

        def modules = ObjectSpace.each_object(Module).to_a

        # All that can have methods. ObjectSpace hides most singleton classes of classes.
        def owners
          found = {} #: Hash[Module, true]
          found.compare_by_identity
          modules.each do |mod|
            found[mod] = true
            found[ask(mod, :singleton_class)] = true unless ask(mod, :singleton_class?)
          end
          found.keys
        end

        def method_names(owner) = ask(owner, :instance_methods, false) + ask(owner, :private_instance_methods, false)

        # The method that a call would reach, or nil.
        def reached(owner, name)
          ask(owner, :instance_method, name) if ask(owner, :method_defined?, name) || ask(owner, :private_method_defined?, name)
        end

        # The module's own method, or nil.
        def own(owner, name)
          behind_prepended(owner, name) if ask(owner, :method_defined?, name, false) || ask(owner, :private_method_defined?, name, false)
        end

        def each_method(owner) = method_names(owner).each { |name| behind_prepended(owner, name)&.then { |method| yield name, method } }

        # For work that is done in the middle of the program's own. No error of it may reach the program, and
        # none that another thread raises in the program may be taken for one.
        def guarded
          Thread.handle_interrupt(Object => :never) do # steep:ignore UnexpectedBlockGiven
            yield
          rescue StandardError, SystemStackError => error
            Native.note(:code_unread, "Some targets, watches or definitions may be missing: #{error.message}")
          end
        end

        def code_of(method) = SEQUENCE.of(method)

        # An enabled TracePoint that yields each file or string that is compiled from now on, if its source has
        # one of the words in it. Searching the source is many times cheaper than searching the code.
        def on_compiled(words)
          needles = words.map(&:name)
          TracePoint.new(:script_compiled) do |event|
            code = event.instruction_sequence #: untyped
            source = event.eval_script&.b || source_of(code) if needles.all?(&:ascii_only?)
            guarded { yield code, event } if !source || needles.any? { |needle| source.include?(needle) }
          end.tap(&:enable)
        end

        private

        def behind_prepended(owner, name)
          first = method = REFLECTION.fetch(:instance_method).bind_call(owner, name)
          method = method.super_method until method.nil? || owner.equal?(method.owner)
          method || first # an alias of an inherited method may name the ancestor as its owner
        rescue NameError
          nil # it was only made private or public here, and has since been removed from the ancestor
        end

        def source_of(code) = code.absolute_path&.then { |path| Native.source_text(path) }
      end
    end
  end
end

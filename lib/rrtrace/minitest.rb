# frozen_string_literal: true

require "minitest"
require "minitest/test"
require_relative "suite"

module Rrtrace
  # Makes each test a unit, with its setup and teardown.
  module Minitest
    # Other gems chain Minitest::Test#run by alias, which never ends if a module has been put in front of it. So
    # this module goes into the classes below that one.
    module Subclasses
      def inherited(subclass)
        super
        subclass.include(Minitest)
      end
    end

    def run(...)
      Suite.run(-> { ["#{self.class.name}##{name}", *self.class.instance_method(name).source_location] }) { super(...) }
    end
  end
end

# steep:ignore:start
Minitest::Test.subclasses.each { |subclass| subclass.include(Rrtrace::Minitest) }
Minitest::Test.singleton_class.prepend(Rrtrace::Minitest::Subclasses)
Minitest.after_run { $stdout.write(Rrtrace::Suite.finish) }
# steep:ignore:end
Rrtrace::Suite.start

# frozen_string_literal: true

module Rrtrace
  module Listener
    # Which threads wait for a connection of an Active Record pool, and which have its connections. It reads the
    # pool's variables, since its methods take a lock that a stuck thread may hold.
    module PoolWaits
      QUEUE = "ActiveRecord::ConnectionAdapters::ConnectionPool::Queue"
      CLASS_OF = Kernel.instance_method(:class)
      ANCESTORS = Module.instance_method(:ancestors)
      NAME = Module.instance_method(:name)

      class << self
        # The pool's name and the holders' numbers, by the number of each thread that waits.
        def all
          Thread.list.filter_map do |thread|
            queue = Native.receivers(thread).find { |object| queue?(object) } if thread.stop?
            [Native.thread_number(thread), describe(queue.instance_variable_get(:@lock))] if queue
          rescue NoMethodError
            nil # an Active Record that is built in another way
          end.to_h
        end

        private

        def queue?(object) = ANCESTORS.bind_call(CLASS_OF.bind_call(object)).any? { |ancestor| NAME.bind_call(ancestor) == QUEUE }

        def describe(pool)
          owners = pool.instance_variable_get(:@connections).filter_map(&:owner)
          [String.new(pool.db_config.name), owners.map { |owner| Native.thread_number(owner) }.uniq]
        end
      end
    end
  end
end

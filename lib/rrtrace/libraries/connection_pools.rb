# frozen_string_literal: true

module Rrtrace
  module Libraries
    # Says who has a pool's connections: each thread's name, and what it is working on.
    module Holders
      MOST = 5

      class << self
        def describe(owners)
          units = Unit.running.reverse.to_h { |unit| [unit.thread, unit] }
          labels = owners.first(MOST).map { |owner| label(owner, units[owner]) }
          labels << "and #{owners.size - MOST} more" if owners.size > MOST
          labels.join(", ").force_encoding(Encoding::UTF_8) if labels.any?
        end

        private

        def label(owner, unit)
          return "a fiber".b unless Thread === owner

          name = (owner.name || ((owner == Thread.main) ? "main" : "an unnamed thread")).b
          unit ? "#{name} (#{(unit.group || unit.name).b})" : name
        end
      end
    end

    # For the queue of Active Record's pool, which is its `@lock`. A checkout that need not wait does not come here.
    module ActiveRecordPool
      def self.describe(pool)
        {pool: pool.db_config.name, size: pool.size, held_by: Holders.describe(pool.connections.filter_map(&:owner))}
      rescue NoMethodError
        {pool: "Active Record"}
      end

      private

      def wait_poll(...)
        return super unless Native.recording?

        Native.span_with_outcome(:"wait.connection_pool", Native.untraced { ActiveRecordPool.describe(@lock) }) { super(...) }
      end
    end

    # For the connection_pool gem, which Sidekiq and Rails's Redis and Memcached stores use.
    module GemPool
      # The gem keeps a thread's connection in a variable that is named after the stack.
      def self.describe(stack)
        key = :"pool-#{stack.object_id}"
        held = Thread.list.to_h { |thread| [thread, thread[key]] }.compact
        pool = held.empty? ? "ConnectionPool" : Kernel.instance_method(:class).bind_call(held.values.first)
        {pool:, size: stack.max, held_by: Holders.describe(held.keys)}
      end

      def pop(...)
        return super unless empty? && Native.recording?

        Native.span_with_outcome(:"wait.connection_pool", Native.untraced { GemPool.describe(self) }) { super(...) }
      end
    end
  end
end

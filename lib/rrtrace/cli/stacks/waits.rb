# frozen_string_literal: true

module Rrtrace
  module CLI
    class Stacks
      # Puts into words what each thread waits for and who has that, and finds the threads that wait for each other.
      class Waits
        # By the method that a suspended thread is in.
        WORDS = {
          /\A(Kernel[#.]sleep|Thread\.stop)\z/ => "the end of a sleep",
          /\AThread::(Sized)?Queue#/ => "a queue",
          /\AThread::(Mutex#sleep|ConditionVariable#)/ => "a condition variable",
          /\A(Process(::Status)?\.wait|Kernel[#.](system|`))/ => "a subprocess",
          /\A(IO|File|\w*Socket|\w+Server)[#.]/ => "I/O"
        }.freeze

        # `given` is what ext/rrtrace/bindings/stacks.c writes, and `pools` what Listener::PoolWaits gives.
        def initialize(given, pools)
          @given = given.to_h { |thread| [thread["thread"], thread] }
          @pools = pools
        end

        def threads
          @given.map do |number, thread|
            waiting_for, holders = wait_of(number)
            {thread: number, name: name(number), state: thread["state"], for_ns: thread["for_ns"], waiting_for:,
             held_by: (holders.map { |holder| name(holder) }.join(", ") if holders.any?), stack: thread["stack"]}
          end
        end

        # Each is a list of threads' numbers, in which each waits for the next and the last for the first.
        def deadlocks
          first_met_from = {} #: Hash[Integer, Integer]
          @given.keys.filter_map do |start|
            path = [] #: Array[Integer]
            number = start #: Integer?
            while number && !first_met_from.key?(number)
              first_met_from[number] = start
              path << number
              number = blocker_of(number)
            end
            path.drop_while { |other| other != number } if number && first_met_from[number] == start
          end
        end

        private

        def name(number) = number ? @given.dig(number, "name") || "thread #{number}" : "a fiber"

        # A wait for a pool ends by itself, so it is no part of a deadlock.
        def blocker_of(number) = @given.dig(number, "holder") || (@given.dig(number, "joins") if joins?(number))

        def joins?(number) = @given.dig(number, "joins") && %w[Thread#join Thread#value].include?(@given.dig(number, "stack", 0, "name"))

        def wait_of(number)
          thread = @given.fetch(number)
          return [("the GVL" if thread["state"] == "ready"), gvl_holders(thread)] unless thread["state"] == "suspended"
          return [thread["lock"], [*thread["holder"]]] if thread["lock"]
          return ["the end of #{name(thread["joins"])}", []] if joins?(number)

          pool, holders = @pools[number]
          return ["a connection of the pool #{pool}", holders] if pool

          method = thread.dig("stack", 0, "name")
          [WORDS.find { |pattern, _| pattern.match?(method) }&.last || method, []]
        end

        def gvl_holders(waiter)
          (waiter["state"] == "ready") ? @given.select { |_, thread| thread["state"] == "running" }.keys : []
        end
      end
    end
  end
end

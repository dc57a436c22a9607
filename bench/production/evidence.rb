# frozen_string_literal: true

module Production
  # A tool that has silently stopped would look very fast, so each worker ends by showing what it recorded.
  module Evidence
    EXPECTED = {
      "probes" => ->(event) { event["kind"] == "call" && event["path"].to_s.include?("app/") },
      "samples" => ->(event) { event["kind"] == "sample" },
      "gc" => ->(event) { event["kind"] == "gc" },
      "threads" => ->(event) { event["kind"] == "state" },
      "syscalls" => ->(event) { event["kind"] == "syscall" },
      "counters" => ->(event) { event["kind"] == "counter" },
      "locks" => ->(event) { event["kind"] == "lock" },
      "loads" => ->(event) { event["kind"] == "load" },
      "rack" => ->(event) { event["kind"] == "span" && event["name"].start_with?("GET") },
      "notifications" => ->(event) { event["kind"] == "span" && event["name"] == "sql.active_record" }
    }.freeze

    class << self
      def check(worker)
        if worker.variant.traced?
          check_trace(worker)
        elsif Variant::PEERS.include?(worker.variant.name)
          worker.ask(:turn, 1) # Datadog counts anew after each upload
          worker.fail("it took no samples") unless worker.ask(:samples).positive?
        end
      end

      # Saves may be finished by a thread of their own.
      def await(worker, what)
        limit = Bench.now + 30
        worker.running { sleep 0.02 until yield || (Bench.now > limit && worker.fail(what)) }
      end

      private

      def check_trace(worker)
        trace = File.join(Worker.new_folder, "last.rrtrace")
        worker.ask(:save, trace)
        await(worker, "it saved nothing") { File.exist?(trace) }
        await(worker, "it did not save a slow request") { worker.saves.any? } if worker.variant.pieces.include?("rack")
        events = Bench.command(Bench::CORE, "dump", trace).start("dump#{worker.pid}").finish[:out].each_line.map { |line| JSON.parse(line) }
        missing = worker.variant.pieces.reject { |piece| events.any?(&EXPECTED.fetch(piece)) }
        worker.fail("its trace has nothing from: #{missing.join(", ")}") if missing.any?
      end
    end
  end
end

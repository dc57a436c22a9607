# frozen_string_literal: true

module Bench
  # A process to measure. A sample is a Hash of :seconds, :process_seconds, :out, and what Measure recorded.
  Command = Struct.new(:argv, :env, :memory, :options) do
    def call
      values, out, err = %w[values out err].map { |name| Bench.path("last.#{name}").tap { |file| File.write(file, "") } }
      meter = memory ? ["time", "-a", "-o", values, "-f", "peak_kib %M"] : []
      began = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      success = system(env.merge("BENCH_VALUES" => values), *meter, *argv,
        unsetenv_others: true, chdir: Bench.path, in: File::NULL, out: out, err: err, **options)
      seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) - began
      abort "#{(meter + argv).shelljoin} failed (#{Process.last_status}):\n#{File.read(err)}" unless success
      {seconds: seconds, process_seconds: seconds, out: File.read(out), **recorded(values)}
    end

    private

    def recorded(file)
      values = File.readlines(file).to_h { |line| line.split.then { |name, number| [name.to_sym, Float(number)] } }
      memory ? values.merge(peak_bytes: values.fetch(:peak_kib) * 1024) : values
    end
  end

  # One variant's samples. Noise only ever adds time, so the minimum is the steadiest figure.
  Samples = Struct.new(:list) do
    def values(name = :seconds) = list.map { |sample| sample.fetch(name) }

    def min(name = :seconds) = values(name).min

    def max(name = :seconds) = values(name).max

    def median(name = :seconds) = values(name).sort.then { |sorted| (sorted[(sorted.size - 1) / 2] + sorted[sorted.size / 2]) / 2.0 }
  end
end

# frozen_string_literal: true

module Bench
  # A process to measure. A sample is a Hash of :seconds, :process_seconds, :out, and what Measure recorded.
  Command = Struct.new(:argv, :env, :memory, :options) do
    def call = start("last").finish

    # `name` is for its files.
    def start(name, more_env = {}) = Run.new(self, name, more_env)
  end

  # A command that has been started.
  class Run
    def initialize(command, name, env)
      @values, @out, @err = %w[values out err].map { |ending| Bench.path("#{name}.#{ending}").tap { |file| File.write(file, "") } }
      @argv = (command.memory ? ["time", "-a", "-o", @values, "-f", "peak_kib %M"] : []) + command.argv
      @began = Bench.now
      @pid = Process.spawn(command.env.merge(env, "BENCH_VALUES" => @values), *@argv,
        unsetenv_others: true, chdir: Bench.path, in: File::NULL, out: @out, err: @err, **command.options)
    end

    # Gives the sample, or nil if the process has only stopped.
    def finish(flags = 0)
      status = Process.wait2(@pid, flags).last
      return if status.stopped?
      seconds = Bench.now - @began
      abort "#{@argv.shelljoin} failed (#{status}):\n#{File.read(@err)}" unless status.success?
      {seconds: seconds, process_seconds: seconds, out: File.read(@out), **recorded}
    end

    def recorded
      values = File.readlines(@values).to_h { |line| line.split.then { |name, number| [name.to_sym, Float(number)] } }
      values[:peak_kib] ? values.merge(peak_bytes: values[:peak_kib] * 1024) : values
    end

    # The process and those that it has started. A collector is nobody's child, and is known by its environment.
    def pids
      Dir.children("/proc").grep(/\A\d+\z/).map(&:to_i).select do |pid|
        File.binread("/proc/#{pid}/environ").include?("BENCH_VALUES=#{@values}\0".b)
      rescue SystemCallError
        false
      end
    end
  end

  # One variant's samples. Noise only ever adds time, so the minimum is the steadiest figure.
  Samples = Struct.new(:list) do
    def values(name = :seconds) = list.map { |sample| sample.fetch(name) }

    def min(name = :seconds) = values(name).min

    def max(name = :seconds) = values(name).max

    def median(name = :seconds) = Bench.median(values(name))
  end
end

# frozen_string_literal: true

# What the production mode costs Solidus and our own small blog, on Ruby 4.0 with YJIT, beside other profilers.
# ONLY lists the apps, parts and variants to run; docs/development.md has them, and the other variables.
require_relative "support/bench"
require_relative "support/solidus"
require_relative "production/apps"
require_relative "production/variant"
require_relative "production/boot"
require_relative "production/comparison"
require_relative "production/results"

module Production
  COMPARED = %w[process puma latency memory].freeze
  PARTS = [*COMPARED, "boot", "perf", "serve"].freeze
  OUTPUT = File.join(Bench::ROOT, "tmp")

  class << self
    def run(words)
      named = words - APPS.keys - PARTS
      unknown = named.reject { |name| name == "pieces" || Variant.known?(name) }
      abort "ONLY has #{unknown.join(", ")}, which is no app, part or variant: see docs/development.md." if unknown.any?
      variants = chosen(named.flat_map { |name| (name == "pieces") ? Variant::PIECES : name }, ["always_on", *Variant::PEERS])
      parts = chosen(words & PARTS, [*COMPARED, "boot"])
      chosen(words & APPS.keys, APPS.keys).each do |app|
        prepare(app)
        compare(app, Variant::UNTRACED | variants, COMPARED & parts) if parts.intersect?(COMPARED)
        Boot.compare(app) if parts.include?("boot")
        variants.each { |variant| perf(app, variant) } if parts.include?("perf")
        serve(app, variants.first) if parts.include?("serve")
      end
    end

    private

    def chosen(names, default) = names.empty? ? default : names

    # The blog makes its database when it first boots, which two processes must not do at once.
    def prepare(app)
      return Bench::Solidus.copy_database if app == "solidus"
      Worker.boot(app, "untraced").kill
    end

    def compare(app, variants, parts)
      forked = ENV["FORK"] == "1"
      abort "Forks share their parent's memory, so FORK=1 needs ONLY to name other parts." if forked && parts.include?("memory")
      comparison = Comparison.new(app, variants, parts, forked:)
      results = Results.new(app, comparison.run(Integer(ENV.fetch("SETS") { Bench.repeats(forked ? 7 : 4) })), forked:)
      results.pages(comparison.pages)
      parts.each { |part| results.public_send(part) }
    end

    def warm(app, variant, **options) = Worker.boot(app, variant, **options).warm(Bench.size(APPS[app].warming_passes, 1))

    # YJIT leaves the names of its code in /tmp/perf-PID.map, where `perf report` looks for them.
    def perf(app, variant)
      worker = warm(app, variant, flags: ["--yjit-perf"])
      file = File.join(FileUtils.mkdir_p(OUTPUT).first, "#{app}-#{variant}.perf")
      recorder = Process.detach(spawn("perf", "record", "-g", "-o", file, "-p", worker.pid.to_s, "--", "sleep", seconds(10).to_s))
      worker.running { worker.ask(:turn, 1) while recorder.alive? }
      abort "perf failed" unless recorder.value.success?
      puts "perf report --no-children -g none -i #{file}"
    ensure
      worker&.kill
    end

    def serve(app, variant)
      worker = warm(app, variant, dir: File.join(OUTPUT, "traces"))
      port = worker.ask(:listen, Integer(ENV.fetch("PORT", 9292)))
      puts "http://127.0.0.1:#{port}#{APPS[app].pages.first}", "Requests slower than #{SLOWER_THAN} s are saved in #{worker.dir}."
      worker.running { sleep seconds(600) }
    ensure
      worker&.kill
    end

    def seconds(default) = Integer(ENV.fetch("SECONDS") { Bench.size(default, 1) })
  end
end

Production.run(ENV.fetch("ONLY", "").split(","))

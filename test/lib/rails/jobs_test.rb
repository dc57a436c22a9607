# frozen_string_literal: true

require "test_helper"
require "support/rails_case"

class JobsTest < RailsCase
  PLAIN_JOB = <<~RUBY
    class MailJob
      include Sidekiq::Job
      sidekiq_options retry: false
      def perform(_token) = sleep(0.55).then { raise IOError }
    end
  RUBY

  def start_redis
    launch("redis-server", "--port", "0", "--unixsocket", path("redis"), "--save", "")
    wait_until("Redis to listen") { File.socket?(path("redis")) }
    {"REDIS_URL" => "unix://#{path("redis")}"}
  end

  def work(jobs, *arguments, env:)
    sidekiq = start_gem("sidekiq", "-c", "4", *arguments, env:)
    wait_until("the jobs", timeout: 100) { sidekiq.out.scan(/: (?:done|fail)$/).size == jobs || (flunk(sidekiq.out + sidekiq.err) unless sidekiq.waiter.alive?) }
    stop(sidekiq)
  end

  def job_in(name)
    trace = read(name)
    refute_includes trace.rows.map { |row| row["args"] }.to_s, "private"
    trace.of("span").select { |row| row["unit"] && name.include?(row["group"]) }.tap { |units| assert_equal 1, units.size }.first
  end

  VERSIONS.each do |version|
    define_method(:"test_rails_#{version}_saves_the_slow_jobs_of_a_real_sidekiq") do
      install(version)
      write("app/jobs/mail_job.rb", PLAIN_JOB)
      write("config/initializers/sidekiq.rb", <<~RUBY)
        require "sidekiq/rails"
        Rails.configuration.active_job.queue_adapter = :sidekiq
        Sidekiq.configure_server do |config|
          config.on(:startup) do
            [ImportJob, PatientJob].each { |job| job.perform_later("private") }
            MailJob.perform_async("private")
            sleep 0.1
          end
        end
      RUBY
      work(3, "-q", "imports", "-q", "default", env: start_redis)
      assert_equal %w[job-ImportJob job-MailJob], saved_units.sort
      jobs = saved.map { |name| job_in(name) }.sort_by { |row| row["name"] }
      assert_equal [["job", "ImportJob", "ImportJob", "imports", nil], ["job", "MailJob", "MailJob", "default", "IOError"]],
        jobs.map { |row| [*row.values_at("unit", "group"), *row["args"].values_at("job", "queue", "error")] }
      jobs.each { |row| assert_includes 99_000_000..60_000_000_000, row["args"]["queued_ns"] }
    end
  end

  def test_sidekiq_needs_no_rails
    install("8.1", "require: false")
    write("worker.rb", %(require "rrtrace/sidekiq"\n#{PLAIN_JOB}Sidekiq.configure_server { |config| config.on(:startup) { MailJob.perform_async("private") } }))
    work(1, "-r", "./worker.rb", env: start_redis.merge("RRTRACE_CACHE" => path("tmp/cache")))
    assert_equal %w[job-MailJob], saved_units
  end

  def test_any_adapter_will_do_and_a_job_inside_a_unit_is_part_of_it
    install("7.1")
    rails("runner", <<~RUBY)
      ActiveJob::Base.execute(ImportJob.new("private").serialize.merge("enqueued_at" => 5.seconds.ago.iso8601(9)))
      Rrtrace.capture(name: "nightly") { ImportJob.perform_now("private") }
    RUBY
    assert_equal %w[job-ImportJob nightly-capture], saved_units
    assert_includes 5e9..60e9, job_in(saved.first)["args"]["queued_ns"]
    assert_equal %w[capture], read(saved.last).of("span").filter_map { |row| row["unit"] }
  end
end

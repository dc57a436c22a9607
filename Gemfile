# frozen_string_literal: true

source "https://rubygems.org"

gemspec

gem "rake"
gem "rake-compiler"

group :test do
  gem "minitest", "~> 5.25"
  # Real programs that the tests trace.
  gem "actionpack", "~> 7.2"
  gem "actionview", "~> 7.2"
  gem "activejob", "~> 7.2"
  gem "activerecord", "~> 7.2"
  gem "async"
  gem "bootsnap"
  gem "datadog-ruby_core_source", require: false
  gem "fakefs"
  gem "ferrum"
  gem "prism"
  gem "protocol-rack"
  gem "puma"
  gem "rack", "~> 3.0"
  gem "railties", "~> 7.2"
  gem "require-hooks"
  gem "rspec"
  gem "sqlite3"
  gem "timecop"
  gem "webmock"
end

# What `rrtrace send` needs, which is optional for users.
group :send do
  gem "opentelemetry-exporter-otlp"
  gem "opentelemetry-exporter-zipkin"
  gem "opentelemetry-sdk"
end

group :lint do
  gem "standard"
  gem "steep"
end

group :bench do
  gem "memory_profiler"
  gem "ruby-prof"
  gem "stackprof"
end

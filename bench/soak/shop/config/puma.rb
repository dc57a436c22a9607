# frozen_string_literal: true

bind "tcp://127.0.0.1:0"
workers 2
threads 4, 4
preload_app!
before_worker_boot { |index| File.write("worker#{index}.pid", Process.pid) }

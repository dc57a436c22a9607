# frozen_string_literal: true

require_relative "error"
require_relative "send/folder"
require_relative "send/receiver"
require_relative "send/saved_file"

module Rrtrace
  # `rrtrace send`: each saved trace in a folder goes to OpenTelemetry once. It runs beside the application.
  class Send
    POLL_SECONDS = 1
    LONGEST_PAUSE_SECONDS = 60

    # The block is given each line that the user should read.
    def initialize(folder, receiver, &say)
      @folder = folder
      @receiver = receiver
      @say = say
      @unreadable = {}
      @failures = {}
      @following = false
    end

    # Tries each file that is due. True unless the receiver failed to take one.
    def once
      sent = failed = 0
      due.each do |file|
        case deliver(file)
        when :sent then sent += 1
        when :failed then failed += 1
        when :down then break failed += 1
        end
      end
      @say.call("sent #{sent} file#{"s" unless sent == 1}") if sent > 0 || !@following
      failed == 0
    end

    def follow
      @following = true
      pause = POLL_SECONDS
      loop do
        pause = once ? POLL_SECONDS : [pause * 2, LONGEST_PAUSE_SECONDS].min
        sleep pause
      end
    end

    private

    # A file that has failed goes last, so that it holds up no other. A file that grows gets a new id.
    def due
      files = @folder.unsent
      [@unreadable, @failures].each { |table| table.replace(table.slice(*files.map(&:id))) }
      files.reject { |file| @unreadable[file.id] }.sort_by { |file| [@failures.fetch(file.id, 0), file.changed_at] }
    end

    def deliver(file)
      @receiver.take(file.id, SavedFile.new(file.path).units)
      @folder.mark_sent(file) if @receiver.keeps?
      :sent
    rescue SavedFile::Unreadable, Receiver::Refused => error
      @unreadable[file.id] = true
      @say.call("skipped #{file.path}: #{error.message}") if File.exist?(file.path)
      :skipped
    rescue Receiver::Failed => error
      @failures[file.id] = @failures.fetch(file.id, 0) + 1
      @say.call("#{file.path} is not sent yet: #{error.message}")
      error.is_a?(Receiver::Down) ? :down : :failed
    end
  end
end

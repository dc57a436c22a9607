# frozen_string_literal: true

class SquareJob < ActiveJob::Base
  def perform(how, number) = File.write("jobs.log", "#{number} #{Square.new(number).public_send(how)}\n", mode: "a")
end

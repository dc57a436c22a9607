# frozen_string_literal: true

module Rrtrace
  class Error < StandardError; end

  # An option or an argument is wrong.
  class UsageError < Error; end
end

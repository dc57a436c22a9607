# frozen_string_literal: true

# For a test that gives a program a pipe or a terminal as one of its streams, and still wants the other.
module Redirection
  # Words to put before a command, whose `stream` then is what the test passes as descriptor 3.
  def redirect(stream) = ["sh", "-c", "exec \"$@\" #{stream}>&3 3>&-", "sh"]
end

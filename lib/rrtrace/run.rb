# frozen_string_literal: true

require_relative "../rrtrace"

Rrtrace.start

# frozen_string_literal: true

require "minitest/autorun"
require_relative "support/test_case"

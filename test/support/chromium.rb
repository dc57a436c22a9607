# frozen_string_literal: true

require "ferrum"

# A real Chromium that can reach nothing but loopback.
module Chromium
  FLAGS = {
    "no-sandbox" => nil, "disable-gpu" => nil, "no-proxy-server" => nil, "disable-component-update" => nil,
    "host-resolver-rules" => "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
  }.freeze

  def self.open(width, height)
    Ferrum::Browser.new(browser_options: FLAGS, window_size: [width, height], timeout: 60, process_timeout: 60, js_errors: true)
  end
end

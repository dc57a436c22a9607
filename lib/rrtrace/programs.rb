# frozen_string_literal: true

require_relative "error"

module Rrtrace
  # Where the collector programs are.
  module Programs
    # A checkout has them at its root. RubyGems installs them beside this file or in a folder of its own on the load path.
    places = [File.expand_path("../../libexec", __dir__.to_s), "#{__dir__}/libexec", *$LOAD_PATH.map { |folder| "#{folder}/rrtrace/libexec" }]
    # File is not asked, since a test suite may have stubbed it.
    LIBEXEC = File.expand_path(places.find { |place| Kernel.test("d", place) } || places.fetch(0))
    WINDOWS = RUBY_PLATFORM.include?("mingw")
    CORE = File.join(LIBEXEC, WINDOWS ? "rrtrace-core.exe" : "rrtrace-core")
    VISUALIZER = File.join(LIBEXEC, WINDOWS ? "rrtrace.exe" : "rrtrace")

    def self.core = File.executable?(CORE) ? CORE : raise(Error, "#{CORE} was not built (`rrtrace doctor` says what it takes)")

    def self.display? = RUBY_PLATFORM.match?(/darwin|mingw/) || %w[DISPLAY WAYLAND_DISPLAY].any? { |name| !ENV[name].to_s.empty? }

    def self.visualizer = File.executable?(VISUALIZER) ? VISUALIZER : raise(Error, "#{VISUALIZER} was not built (`rrtrace doctor` says what it takes)")

    # Why the visualizer has only the browser window, or nil if it has all.
    def self.native_window_missing
      reason = File.join(LIBEXEC, "native-window-missing.txt")
      File.read(reason).strip if File.exist?(reason)
    end
  end
end

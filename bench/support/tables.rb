# frozen_string_literal: true

# Results are printed as Markdown, ready for the docs.
module Bench
  @targets = []
  $stdout.sync = true

  at_exit do
    next if @targets.empty?
    table("Targets#{" (these sizes are too small to tell)" if quick?}", %w[what measured target result], @targets)
    exit false if !quick? && @targets.any? { |target| target.last != "met" }
  end

  class << self
    # A Float is shown with two decimals, and nil as a dash.
    def table(title, header, rows)
      cells = [header, *rows].map { |row| row.map { |value| cell(value) } }
      widths = cells.transpose.map { |column| column.map(&:size).max }
      head, *body = cells.map { |row| "| #{row.zip(widths).map { |text, width| text.ljust(width) }.join(" | ")} |" }
      puts machine unless @machine
      puts "", "### #{title}", "", head, "|#{widths.map { |width| "-" * (width + 2) }.join("|")}|", body
    end

    def target(what, value, at_most: nil, at_least: nil)
      met = at_most ? value <= at_most : value >= at_least
      @targets << [what, value, at_most ? "at most #{cell(at_most)}" : "at least #{cell(at_least)}", met ? "met" : "MISSED"]
      met
    end

    def duration(seconds)
      unit, scale = {"s" => 1, "ms" => 1e3, "µs" => 1e6}.find { |_, per_second| seconds.abs * per_second >= 1 } || ["ns", 1e9]
      format("%.4g %s", seconds * scale, unit)
    end

    def megabytes(bytes) = format("%.1f MB", bytes / 1e6)

    private

    def cell(value) = value.is_a?(Float) ? format("%.2f", value) : (value || "-").to_s

    def machine
      model = File.read("/proc/cpuinfo")[/^model name\s*: (.*)/, 1] if File.exist?("/proc/cpuinfo")
      @machine = "#{Etc.nprocessors} cores of #{model || Etc.uname[:machine]}, #{Etc.uname.values_at(:sysname, :release).join(" ")}"
    end
  end
end

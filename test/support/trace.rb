# frozen_string_literal: true

# A trace file as `dump` and `report` show it. `result` is the run that made it.
class Trace
  attr_reader :file, :result

  def initialize(file, result, &command)
    @file = file
    @result = result
    @command = command
  end

  # A collector marks the header as finished just after its last program has ended, and then lets go of the lock.
  def bytes = File.open(file, "rb") { |io| io.flock(File::LOCK_SH) && io.read }

  def dump = @dump ||= @command.call("dump", file).force_encoding("UTF-8")

  def rows = @rows ||= dump.each_line.map { |line| JSON.parse(line) }

  # The rows of one name, without parsing all of a big trace.
  def matching(name) = dump.each_line.select { |line| line.include?(%("name":#{JSON.generate(name)})) }.map { |line| JSON.parse(line) }

  def report = @report ||= JSON.parse(@command.call("report", file, "--json"))

  def of(*kinds) = rows.select { |row| kinds.include?(row["kind"]) }

  def calls = of("call", "c_call", "block")

  def named(name) = rows.select { |row| row["name"] == name }

  def durations(name) = matching(name).map { |row| row["duration_ns"] }

  def notes = of("note").map { |row| row["name"] }

  def stats(name) = report["methods"].find { |method| method["name"] == name }

  # The spans that enclose a row, nearest first. A span is dumped after its children.
  def ancestors(row)
    depth = row["depth"]
    rows.drop(rows.index { |other| other.equal?(row) } + 1).select do |other|
      next unless other["duration_ns"] && other["depth"] == depth - 1 && stack_of(other) == stack_of(row)
      depth -= 1
    end
  end

  # The spans that the block picks, as an indented outline for each fiber.
  def outline(&pick)
    rows.select { |row| row["depth"] && row["duration_ns"] }.group_by { |row| stack_of(row) }.values.filter_map do |spans|
      pending = []
      spans.each do |row|
        children = []
        children = pending.pop.last + children while pending.any? && pending.last.first > row["depth"]
        pending << [row["depth"], pick.call(row) ? [row["name"], *children.map { |line| "  #{line}" }] : children]
      end
      lines = pending.flat_map(&:last)
      "#{lines.join("\n")}\n" if lines.any?
    end
  end

  # The outlines of the Ruby methods defined in the test's own program.
  def trees = outline { |row| row["kind"] == "call" && row["path"]&.end_with?("program.rb") }

  private

  def stack_of(row) = row.values_at("pid", "thread", "fiber")
end

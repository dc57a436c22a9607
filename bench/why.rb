# frozen_string_literal: true

# Plants each cause in Solidus's pages, under puma with other visitors, in the production mode, and scores what
# `rrtrace why` finds first. Then it times `why` on a large folder. KEEP=DIR keeps the saved requests.
# SECONDS is how long each plant lasts: on a busy machine, a page or a GC can outlast the usual half second.
require_relative "support/bench"
require_relative "support/solidus"
require_relative "why/shop"

KINDS = %w[repeated_query slow_query http pool lock gvl gc sleep io subprocess load cpu].freeze
ROUNDS = Bench.size(9, 1)
HEALTHY = Bench.size(102, 6)
FILES = Bench.size(1000, 50)

def planted_place(kind)
  Dir["#{__dir__}/why/app/**/*.{rb,erb}"].each do |path|
    index = File.readlines(path).index { |line| line.match?(/# #{kind}( %>)?$/) }
    return [path, index + 1] if index
  end
end

# A healthy page does run code, wait for the other visitors, and meet the GC. Any other cause is invented, and so is
# more of these than the server measured.
def invented?(finding, measured)
  seconds = finding["ns"] / 1e9 - 0.005
  case finding["kind"]
  when "cpu" then seconds > measured["running"]
  when "gvl" then seconds > measured["waited"]
  when "gc" then seconds > measured["gc"] + measured["waited"]
  else true
  end
end

def why(*arguments, **options) = Bench.command(Bench::CORE, "why", *arguments, **options)

def folder_of(files, count)
  Bench.path("copies-#{count}").tap do |folder|
    FileUtils.mkdir(folder)
    files.cycle.take(count).each_with_index { |file, number| FileUtils.cp(file, "#{folder}/#{number}.rrtrace") }
  end
end

measured = {}
pages = Why::Shop::PAGES
traces = Why::Shop.open do |shop|
  KINDS.each { |plant| shop.get(pages.last, plant:) } unless Bench.quick?
  ROUNDS.times { |round| KINDS.each { |plant| shop.get(pages[round % pages.size], plant:, group: "#{plant} #{round}") } }
  pages.cycle.take(HEALTHY).each_with_index { |page, number| measured["healthy #{number}"] = shop.get(page, group: "healthy #{number}") }
end
FileUtils.cp_r("#{traces}/.", ENV["KEEP"]) if ENV["KEEP"]

units = JSON.parse(why(traces, "--json").call[:out])["units"].group_by { |unit| unit["group"].split.first }
right, wrong = KINDS.flat_map { |kind| units.fetch(kind, []) }.partition do |unit|
  kind = unit["group"].split.first
  unit["findings"].first.values_at("kind", "path", "line", "stands_out") == [kind, *planted_place(kind), true]
end
Bench.table("Planted causes", ["cause", "planted", "first finding has its kind and line"],
  KINDS.map { |kind| [kind, ROUNDS, right.count { |unit| unit["group"].start_with?("#{kind} ") }] })

healthy = units.fetch("healthy")
named = healthy.to_h { |unit| [unit, unit["findings"].select { |finding| finding["stands_out"] }] }
invented = healthy.select { |unit| named[unit].any? { |finding| invented?(finding, measured.fetch(unit["group"])) } }
Bench.table("Healthy requests", ["requests", "no cause named", "CPU, GVL or GC, within what the server measured", "invented"],
  [[healthy.size, healthy.count { |unit| named[unit].empty? }, healthy.count { |unit| named[unit].any? } - invented.size, invented.size]])
(wrong + invented).each { |unit| warn "#{unit["group"]}, #{File.basename(unit["file"])}: #{unit["sentence"]}" }

files = units.values.flatten.map { |unit| unit["file"] }.shuffle(random: Random.new(1))
runs = Bench.interleave([FILES / 10, FILES].to_h { |count| [count, why(folder_of(files, count), memory: true)] }, rounds: 3)
Bench.table("A folder of those requests", %w[files time memory], runs.map { |count, run| [count, Bench.duration(run.min), Bench.megabytes(run.max(:peak_bytes))] })

Bench.target("right of 100 planted", 100.0 * right.size / (KINDS.size * ROUNDS), at_least: 95)
Bench.target("healthy requests saved", healthy.size, at_least: HEALTHY)
Bench.target("invented causes", invented.size, at_most: 0)
Bench.target("seconds for #{FILES} files", runs[FILES].min, at_most: 5)
Bench.target("memory for ten times the files", runs[FILES].max(:peak_bytes) / runs[FILES / 10].max(:peak_bytes), at_most: 1.5)

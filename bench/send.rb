# frozen_string_literal: true

# What it takes to send Solidus's saved requests to OpenTelemetry, and to read a folder of them.
ENV["SLOWER_THAN"] = "0" # before Bundler notes the environment that the server will get
require "bundler/setup"
require_relative "support/bench"
require_relative "support/solidus"
require_relative "production/apps"
require_relative "production/variant"
require_relative "production/worker"
require_relative "../test/support/otlp_receiver"

WORKERS = 1000
SAVES_A_MINUTE = 10
FILES = Bench.size(300, 6)

def saved_requests
  Bench::Solidus.copy_database
  worker = Production::Worker.boot("solidus", "always_on")
  worker.ask(:turn, 3)
  # The first pass loads code and compiles templates, and the last saves may still be on their way.
  worker.running { sleep 0.1 until worker.saves.size == 9 }
  worker.saves.sort.drop(3)
ensure
  worker&.kill
end

# Equal files count as one, so each copy begins a nanosecond later. The header is 8 bytes, that time, a version and a CRC.
def folder_of(saves, count)
  folder = FileUtils.mkdir_p(Bench.path("saves-#{count}")).first
  count.times do |number|
    bytes = File.binread(saves[number % saves.size])
    bytes[8, 8] = [bytes.unpack1("q", offset: 8) + number].pack("q")
    bytes[20, 4] = [Zlib.crc32(bytes[0, 20])].pack("L")
    File.binwrite(File.join(folder, "#{number}.rrtrace"), bytes)
  end
  folder
end

saves = ENV["TRACES"] ? Dir[File.join(File.expand_path(ENV["TRACES"]), "*.rrtrace")] : saved_requests
receiver = OtlpReceiver.new
sent = Bench.command(RbConfig.ruby, Bench::EXE, "send", folder_of(saves, FILES), env: Bench::Equipment.gems(Rubies.current).merge(receiver.env), memory: true).call
receiver.close
abort "#{receiver.accepted.size} of #{FILES} files arrived" unless receiver.accepted.size == FILES

a_day = WORKERS * SAVES_A_MINUTE * 60 * 24
file_bytes = saves.sum { |file| File.size(file) } / saves.size
Bench.table("rrtrace send, over OTLP with gzip, for #{FILES} files", %w[measure value], [
  ["files a second, with the start of Ruby", FILES / sent[:seconds]],
  ["peak memory", Bench.megabytes(sent[:peak_bytes])],
  ["spans for each request", receiver.spans.size / FILES],
  ["bytes sent for each request", receiver.wire_bytes / FILES],
  ["bytes in each saved file", file_bytes],
  ["#{WORKERS} workers at #{SAVES_A_MINUTE} saves a minute, in a day", format("%.1f million requests, %.0f GB", a_day / 1e6, a_day * receiver.wire_bytes / FILES / 1e9)]
])

folders = Bench.size([100, 1000], [6, 12]).to_h { |count| [count, folder_of(saves, count)] }
commands = {"report" => ->(folder) { [folder] }, "export" => ->(folder) { [folder, "-o", "all.pprof"] }, "diff" => ->(folder) { [folder, folder] },
            "dump" => ->(folder) { [folder, "--kind", "span", "--no-stacks"] }}
Bench.table("Reading a folder", ["command", "files", "time", "peak memory"], commands.flat_map do |name, arguments|
  folders.map do |count, folder|
    sample = Bench.command(Bench::CORE, name, *arguments.call(folder), memory: true).call
    [name, count, Bench.duration(sample[:seconds]), Bench.megabytes(sample[:peak_bytes])]
  end
end)

# frozen_string_literal: true

require_relative "support/build"

topics = Dir["bench/*.rb"].to_h { |script| [File.basename(script, ".rb"), script] }
prepared = %w[compile compile:rubies]

topics.each do |topic, script|
  desc "Run #{script}"
  task("bench:#{topic}" => prepared) { ruby script }
end

desc "Run every benchmark but the soak, one after the other (QUICK=1 only checks that they work)"
task bench: prepared do
  failed = topics.except("soak").values.reject { |script| system(RbConfig.ruby, script) }
  abort "Failed, or missed a target: #{failed.join(", ")}" if failed.any?
end

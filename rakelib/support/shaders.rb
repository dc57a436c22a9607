# frozen_string_literal: true

require "digest"
require "tempfile"

# The window's shaders are committed as SPIR-V, so that users need no shader compiler.
module Shaders
  FOLDER = File.expand_path("../../visualizer/window/shaders", __dir__)
  HEADER = File.join(FOLDER, "spirv.h")
  SOURCES = %w[quad.vert quad.frag].map { |name| File.join(FOLDER, name) }

  # The header carries this, so a test can tell that it is current whichever compiler made it.
  def self.digest = Digest::SHA256.hexdigest(SOURCES.map { |source| File.binread(source) }.join)

  def self.header = <<~C
    /* Made by `rake shaders` from the GLSL beside it, whose SHA-256 is
     * #{digest}. */
    #include <stdint.h>

    /* clang-format off */
    #{SOURCES.map { |source| array(source) }.join("\n")}/* clang-format on */
  C

  def self.array(source)
    Tempfile.create do |compiled|
      system("glslangValidator", "--quiet", "-V", "-g0", source, "-o", compiled.path, exception: true)
      rows = File.binread(compiled.path).unpack("V*").map { |word| format("0x%08x,", word) }.each_slice(8)
      "static const uint32_t rr_#{File.basename(source).tr(".", "_")}[] = {\n#{rows.map { |row| "    #{row.join(" ")}\n" }.join}};\n"
    end
  end
end

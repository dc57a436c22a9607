# frozen_string_literal: true

require_relative "support/shaders"

desc "Compile the window's GLSL into the header that the build uses"
task(:shaders) { File.write(Shaders::HEADER, Shaders.header) }

# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../rakelib/support/shaders"

class WindowBuildTest < TestCase
  def test_the_committed_shaders_were_made_from_the_committed_glsl
    assert_includes File.read(Shaders::HEADER), Shaders.digest, "run `rake shaders`"
    assert_match(/rr_quad_frag\[\] = \{\s+0x07230203,/, Shaders.header)
  end

  def test_without_a_library_the_build_goes_on_and_names_its_package
    File.chmod(0o755, write("pkg-config", <<~SH))
      #!/bin/sh
      case "$*" in *sdl2* | *glfw3*) exit 1 ;; esac
      exec pkg-config "$@"
    SH
    succeed(execute(RbConfig.ruby, File.join(ROOT, "ext/programs/extconf.rb"), env: {"PKG_CONFIG" => path("pkg-config")}))
    %w[rrtrace rrtrace-core].each { |program| write(program, "") }
    succeed(execute("make", "install", "-o", "rrtrace", "-o", "rrtrace-core", "LIBEXEC=installed"))
    assert_equal %w[native-window-missing.txt rrtrace rrtrace-core], Dir.children(path("installed")).sort
    assert_match(/\A.*packages libglfw3-dev libsdl2-dev,.*\n\z/, File.read(path("installed/native-window-missing.txt")))
  end
end

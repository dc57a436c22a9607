# frozen_string_literal: true

require "io/wait"
require "socket"
require_relative "../test_helper"

# bin/setup runs what it downloads, so it takes nothing but the pinned package.
class MicromambaTest < TestCase
  def download(status, body)
    TCPServer.open("127.0.0.1", 0) do |server|
      env = {"RRTRACE_MICROMAMBA_URL" => "http://127.0.0.1:#{server.addr[1]}/package", "no_proxy" => "*"}
      script = launch("#{ROOT}/setup/micromamba", path("my tools"), env: env)
      wait_until("the request") { server.wait_readable(0) }
      server.accept.tap { |client| client.gets("\r\n\r\n") && client.write("HTTP/1.0 #{status}\r\n\r\n", body) }.close
      script.finish
    end
  end

  def assert_refused(complaint, result)
    assert_equal [1, []], [result.code, Dir.children(path("my tools"))]
    assert_match complaint, result.err
  end

  def test_another_package_is_refused
    File.chmod(0o755, write("bin/micromamba", "#!/bin/sh\n"))
    succeed(execute("tar", "-cjf", "package", "bin/micromamba"))
    assert_refused(/SHA-256 is \h{64}, and not \h{64}/, download("200 OK", File.binread(path("package"))))
  end

  def test_a_failed_download_names_the_way_round
    assert_refused(/404.*RRTRACE_MICROMAMBA_URL/m, download("404 Not Found", ""))
  end
end

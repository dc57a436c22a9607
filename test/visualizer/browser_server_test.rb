# frozen_string_literal: true

require "digest"
require "socket"
require_relative "../test_helper"

# Whom the browser window's server lets in.
class BrowserServerTest < TestCase
  def setup = api("Rrtrace.trace(output: 't.rrtrace') { 1.to_s }")

  def serve(*options, env: {})
    viewer = launch(RUBY, EXE, "view", "t.rrtrace", *options, env:)
    @address = wait_until("the address") { viewer.err[%r{http://\S+(?=\n)}] }
    @port, @token = @address.match(%r{:(\d+)/(\h+)\z}).captures
  end

  def reply(path: "/#{@token}", method: "GET", host: "localhost:#{@port}", headers: "")
    TCPSocket.open("127.0.0.1", @port) do |socket|
      socket.write("#{method} #{path} HTTP/1.1\r\n#{"Host: #{host}\r\n" if host}#{headers}\r\n")
      socket.gets("\r\n\r\n")
    end
  end

  def status(...) = Integer(reply(...)[/ (\d+)/, 1])

  def test_only_its_own_page_is_served_and_only_with_the_token
    serve("--renderer", "browser")
    assert_includes File.read("/proc/net/tcp"), format("0100007F:%04X 00000000:0000 0A", @port)
    assert_match(/\AHTTP\/1.1 200 .*default-src 'none'/m, reply)
    ["/", "/#{@token.chop}", "/#{@token.succ}", "/#{@token}/../etc/passwd", "/?#{@token}"].each { |path| assert_equal 403, status(path:), path }
    ["127.0.0.1:9", "LOCALHOST", "[::1]:8080"].each { |host| assert_equal 200, status(host:), host }
    [nil, "", "shop.example", "localhost.shop.example", "localhost:1@shop.example", "192.0.2.1"].each { |host| assert_equal 403, status(host:), host }
    ["null", "http://shop.example", "http://localhost:1", ""].each { |origin| assert_equal 403, status(headers: "Origin: #{origin}\r\n"), origin }
    assert_equal 400, status(method: "POST")
    assert_equal 400, status(headers: "Host: shop.example\r\n")
    assert_equal [200, 431], [30_000, 1_000_000].map { |size| status(headers: "Cookie: #{"a" * size}\r\n") }

    silent = Array.new(100) { TCPSocket.new("127.0.0.1", @port) }
    assert_equal 200, status
    silent.each(&:close)
  end

  def test_a_websocket_is_opened_as_the_rfc_says_and_closed_at_a_message_past_the_limit
    serve("--listen", "127.0.0.1:0")
    [1, 24, 27, 28, 100].each do |size|
      key = "k" * size
      assert_includes reply(headers: "Upgrade: WebSocket\r\nSec-WebSocket-Key: #{key}\r\n"),
        "Accept: #{Digest::SHA1.base64digest("#{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11")}\r\n"
    end
    TCPSocket.open("127.0.0.1", @port) do |socket|
      socket.write("GET /#{@token} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nSec-WebSocket-Key: k\r\n\r\n", [0x82, 0xfe, 4097, 0].pack("CCnN"))
      assert socket.read.end_with?([0x88, 2, 1002].pack("CCn"))
    end
  end

  def test_the_browser_is_started_where_there_is_a_display
    File.chmod(0o755, write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n"))
    serve("--renderer", "browser", env: {"DISPLAY" => ":4095", "PATH" => path("bin"), "SSH_CONNECTION" => nil})
    assert_equal @address, wait_until("the browser") { File.size?(path("opened")) && File.read(path("opened")).chomp }
  end

  def test_a_wrong_or_busy_place_to_listen_is_named
    taken = TCPServer.new("127.0.0.1", 0)
    place = "127.0.0.1:#{taken.addr[1]}"
    {[place] => "cannot listen on #{place}: Address already in use", ["7070"] => "is HOST:PORT", ["127.0.0.1:70000"] => "is HOST:PORT",
     [place, "--renderer", "sdl"] => "--listen is for --renderer browser"}.each do |words, cause|
      result = rrtrace("view", "t.rrtrace", "--listen", *words)
      refute_predicate result.status, :success?
      assert_includes result.err, cause
    end
    assert_match(/Address already in use; recording to .*rrtrace\n\z/, succeed(rrtrace("--listen", place, write("program.rb", ""))).err)
  ensure
    taken.close
  end
end

# frozen_string_literal: true

# Boots the blog and prints its answers to a few requests, with no server.
require_relative "config/environment"

["/posts", "/posts/3", "/posts/999", "/nowhere"].each do |path|
  response = Rack::MockRequest.new(Blog).get(path)
  puts "#{path} #{response.status} #{response.headers["etag"]}", response.body
end

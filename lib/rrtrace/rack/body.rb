# frozen_string_literal: true

module Rrtrace
  class Rack
    # Stands for a response's body, to time the sending of it. Servers choose how to send a body by the methods
    # that it has, so this has exactly those of the original, and `close`.
    class Body
      def initialize(body, request)
        @body = body
        @request = request
        @parts = nil
        @closed = false
      end

      def close(...)
        return if @closed
        @closed = true
        begin
          @body.close(...) if @body.respond_to?(:close)
        ensure
          @request.close
        end
      end

      def each(...) = @request.send_body { (@parts || @body).each(...) }

      def call(...) = @request.send_body { @body.call(...) }

      # Rack 3 has `to_ary` close the body. Rack::Lint calls `each` after it all the same. Older Rails answers nil,
      # and is then sent as any other.
      def to_ary
        @parts = @body.to_ary
        @request.close if @parts
        @parts
      end

      def respond_to?(name, _private = false) = name == :close || (name != :to_str && @body.respond_to?(name))

      def respond_to_missing?(name, _private = false) = respond_to?(name)

      def method_missing(name, ...) = respond_to?(name) ? @body.public_send(name, ...) : super
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  class Rack
    # One request, from its arrival until its reply has been sent. It learns of that end from the server if it can,
    # and otherwise from the body.
    class Request < Unit
      def initialize(env, saver, slower_than)
        super(:request, Native.request_name(env), nil, saver, slower_than)
        @env = env
        callbacks = env["rack.response_finished"] || env["rack.after_reply"]
        @server_finishes = Array === callbacks && !callbacks.frozen? && callbacks.push(self)
      end

      def group = Native.request_group(@env)

      # A server that offers callbacks calls this once the client has its reply. Pitchfork asks for its arity.
      def call(_env = nil, _status = nil, _headers = nil, _error = nil) = finish

      def arity = 0

      def respond(app)
        reply = Native.request_span(self, @name, @env) { app.call(@env) }
        replied = true
        Native.untraced { follow(reply) }
      ensure
        # Falcon and Passenger call back after a StandardError, but not after other exceptions or a throw.
        Native.untraced { (StandardError === $!) ? close : finish } unless replied
      end

      # A body is not always closed, so a request that is slow already does not wait for that.
      def send_body(&block)
        Rrtrace.span("#{@name} (body)", &block)
      ensure
        close if slow?
      end

      def close
        finish unless @server_finishes
      end

      private

      # The reply to give the server: the application's own, unless its body can safely be timed.
      def follow(reply)
        return reply.tap { close } unless Array === reply && reply.size == 3

        status, headers, body = reply
        hijacked = @env["rack.hijack_io"]
        return reply.tap { @slower_than = nil } if @saver&.thresholds&.ignore_streams? && stream?(status, headers)

        hijacks = Hash === headers && headers.key?("rack.hijack")
        # Passenger forgets its callbacks once the socket has been taken.
        @server_finishes = false if (hijacked || hijacks) && Object.const_defined?(:PhusionPassenger)
        return reply.tap { close } if hijacked || status == -1 || (hijacks ? @server_finishes || slow? : told_by_class?(body))

        [status, headers, Body.new(body, self)]
      end

      # A WebSocket or server-sent events, which last for as long as the client stays.
      def stream?(status, headers)
        type = headers["content-type"] || headers["Content-Type"] if Hash === headers
        status == 101 || (status == -1 && @env.key?("HTTP_UPGRADE")) || (String === type && type.start_with?("text/event-stream"))
      end

      # Servers go by these bodies' classes, for which nothing can stand in: to count an Array's bytes, to send a
      # File without reading it, or, in Falcon, to use the body as it is.
      def told_by_class?(body)
        case body
        when Array, String, nil then true
        when IO then @server_finishes
        else defined?(::Protocol::HTTP::Body::Readable) && ::Protocol::HTTP::Body::Readable === body # steep:ignore UnknownConstant
        end
      end
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  class Rack
    # One request, from its arrival until its response is sent, and what the trace says of it.
    class Request
      TRACEPARENT = /\A\h{2}-\h{32}-\h{16}-\h{2}\z/
      REQUEST_ID_SIZE = 255

      # The block gets the request's seconds, and where its trace begins.
      def initialize(env, &finished)
        @env = env
        @finished = finished
        @position = Native.position
        @began = now
        # Routers rewrite these two as they go. Some servers leave a fragment or a proxy's query in the path.
        path = "#{env["SCRIPT_NAME"].to_s.b}#{env["PATH_INFO"].to_s.b}"[/\A[^?#;]*/].to_s.force_encoding(Encoding::UTF_8)
        method = env["REQUEST_METHOD"].to_s.dup.force_encoding(Encoding::UTF_8)
        @name = "#{method} #{path}"
        @args = {method:, path:}
        # A server that offers these calls them once the client has its response, however the request ended.
        @server_finishes = (env["rack.response_finished"] || env["rack.after_reply"])&.push(proc { finish })
      end

      def respond
        responded = Native.span_with_late_args(@name, @args) do
          response = yield
        ensure
          Native.untraced { describe(response, $!) }
        end
      ensure
        close unless responded
      end

      def send_body(&block) = Rrtrace.span("#{@name} (body)", &block)

      def close
        finish unless @server_finishes
      end

      private

      def finish
        finished = @finished
        @finished = nil
        Native.untraced { finished.call(now - @began, @position) } if finished
      end

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def describe(response, error)
        status, headers = response
        @args[:status] = status if status
        @args[:error] = error.class if error && !response
        id = @env["action_dispatch.request_id"] || @env["HTTP_X_REQUEST_ID"]
        id ||= headers["x-request-id"] || headers["X-Request-Id"] if Hash === headers
        @args[:request_id] = id.byteslice(0, REQUEST_ID_SIZE) if String === id
        parent = @env["HTTP_TRACEPARENT"]
        @args[:traceparent] = parent if String === parent && TRACEPARENT.match?(parent.b)
      end
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  module Libraries
    # These two are private. Other gems chain `request` and `connect` by alias, which never ends if a module has been
    # put in front of the method.
    module NetHttp
      # A query string often holds a token.
      def self.describe(http, request)
        path = request.path.to_s.b[%r{\A/[^?#;]*}]&.force_encoding(Encoding::UTF_8)
        {method: request.method, host: http.address, port: http.port, path:}
      end

      private

      def do_start(...)
        return super unless Native.recording?

        Native.span_with_outcome(:"connect.net_http", {host: address, port:}) { super(...) }
      end

      def transport_request(request, ...)
        return super unless Native.recording?

        args = Native.untraced { NetHttp.describe(self, request) }
        Native.span_with_outcome(:"request.net_http", args) do
          response = super(request, ...)
          Native.untraced { args[:status] = response.code.to_i }
          response
        end
      end
    end
  end
end

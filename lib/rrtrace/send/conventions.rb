# frozen_string_literal: true

module Rrtrace
  class Send
    # Names, kinds and attributes by OpenTelemetry's semantic conventions. What has none there starts with "rrtrace.".
    module Conventions
      KINDS = {"request" => :server, "job" => :consumer}.freeze
      HTTP = {"method" => "http.request.method", "path" => "url.path", "status" => "http.response.status_code",
              "host" => "server.address", "port" => "server.port"}.freeze
      MOST_FINDINGS = 5

      class << self
        def resource(origin)
          {"service.name" => origin["service"], "service.version" => origin["revision"],
           "host.name" => origin["hostname"], "process.pid" => origin["pid"]}.compact
        end

        # Zipkin's format drops the resource, so the root repeats it.
        def root(unit)
          summary = unit.summary
          attributes = resource(unit.origin).except("service.name").merge(
            arguments(unit.tree.args.except("traceparent"), (summary["unit"] == "request") ? HTTP : {}),
            "rrtrace.sentence" => summary["sentence"], "rrtrace.file" => File.basename(summary["file"]),
            "rrtrace.findings" => summary["findings"].first(MOST_FINDINGS).map { |finding| phrase(finding) }
          )
          [summary["group"], KINDS.fetch(summary["unit"], :internal), attributes]
        end

        def child(node)
          name, kind, attributes = describe(node.row)
          attributes["rrtrace.count"] = node.count
          [name, kind, attributes.merge(code(node.row), "rrtrace.kind" => node.row["kind"])]
        end

        def error(attributes) = attributes["error.type"] || attributes["http.response.status_code"]&.then { |status| "HTTP #{status}" if status.to_s.to_i >= 500 }

        private

        def phrase(finding) = "#{(finding["ns"] / 1e6).round(1)} ms #{finding["text"]}#{finding["place"]&.then { |place| " (#{place})" }}"

        def describe(row)
          args = row["args"] || row.slice("held_by", "reason")
          name = row["name"]
          if args["sql"].is_a?(String) then query(args)
          elsif name == "request.net_http" then [args.values_at("method", "host").join(" "), :client, arguments(args, HTTP)]
          elsif args["identifier"] then ["render #{args["identifier"].to_s.sub(%r{.*/app/views/}, "")}", :internal, arguments(args)]
          else [%w[gc lock load].include?(row["kind"]) ? "#{row["kind"]} #{name}" : name, :internal, arguments(args)]
          end
        end

        def query(args)
          operation = args["sql"][/\A\s*([a-z]+)/i, 1]&.upcase
          attributes = arguments(args, {"sql" => "db.query.text"}).merge({"db.system.name" => "other_sql", "db.operation.name" => operation}.compact)
          [(args["name"] || operation || "SQL").to_s, args["cached"] ? :internal : :client, attributes]
        end

        def arguments(args, names = {})
          args.compact.to_h { |key, value| [names[key] || ((key == "error") ? "error.type" : "rrtrace.#{key}"), value] }
        end

        # A call is where it is defined, and anything else is at the line of the application that began it.
        def code(row)
          frame = row["source"] || (row if row["kind"].end_with?("call", "block")) || {}
          {"code.function.name" => frame["name"], "code.file.path" => frame["path"], "code.line.number" => frame["line"]}.compact
        end
      end
    end
  end
end

# frozen_string_literal: true

module Rrtrace
  module Notifications
    # Takes the values out of a statement. Where dialects disagree on where a value ends, the rest goes too.
    module Sql
      LIMIT = 4000

      # A quote after a backslash ends a string in some dialects and not in others.
      SINGLE_QUOTED = /'(?:[^'\\]|''|\\[^'])*+(?>'|.*)/m
      DOUBLE_QUOTED = /"(?:[^"\\]|""|\\[^"])*+(?>"|.*)/m
      DOLLAR_QUOTED = /\$(?<tag>(?:[[:alpha:]_][[:word:]]*+)?)\$(?:.*?\$\k<tag>\$|.*)/m
      NUMBER = /\.?\d(?:[eE][-+]\d|[\w.])*+/
      VALUE = /[BENXbenx]?#{SINGLE_QUOTED}|#{DOLLAR_QUOTED}|#{NUMBER}|(?i:true|false)\b/
      # PostgreSQL lets comments nest.
      COMMENT = %r{--[^\n]*+|/\*(?:(?!/\*|\*/).)*+(?:\*/|.*)}m
      WORD = /[[:alpha:]_][[:word:]$]*+|[$?]\d++|`[^`]*+`/

      # SQLite reads a double-quoted word as a string if no column has that name.
      COMPARED = /(?:(?<=[=<>])|(?<=[=<>] )|(?<=LIKE )|(?<=like ))#{DOUBLE_QUOTED}(?!\.)/
      STANDARD = /#{VALUE}|#{COMPARED}|(?<comment>#{COMMENT})|(?<name>#{WORD}|"[[:word:]]++")|#{DOUBLE_QUOTED}/
      MYSQL = /#{VALUE}|(?<comment>#{COMMENT}|\#[^\n]*+)|(?<name>#{WORD})|#{DOUBLE_QUOTED}/

      def self.without_values(sql, mysql: false)
        text = sql[0, LIMIT].to_s.encode(Encoding::UTF_8, invalid: :replace, undef: :replace)
        bare = text.gsub(mysql ? MYSQL : STANDARD) { Regexp.last_match(:name) || (Regexp.last_match(:comment) ? "" : "?") }
        sql[LIMIT] ? "#{bare}…" : bare.strip
      end
    end
  end
end

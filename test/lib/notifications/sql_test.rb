# frozen_string_literal: true

require "test_helper"
require "rrtrace/notifications/sql"

class SqlTest < Minitest::Test
  STANDARD = {
    %(SELECT "users".* FROM "users" WHERE "users"."id" = $1 LIMIT ?2) => :same,
    %(SELECT t1.a2 FROM t1 JOIN "b" ON "b"."id" = "t1"."b_id") => :same,
    "WHERE a = 'it''s' AND b IN (1, -2.5e+3, .5, 0xFF) AND c = TRUE" => "WHERE a = ? AND b IN (?, -?, ?, ?) AND c = ?",
    "VALUES (x'00ff', E'a\\nb', 'line\r\nbreak', 'é', 'a\\\\', 7)" => "VALUES (?, ?, ?, ?, ?, ?)",
    "SELECT $$it's$$, $a$ $$ secret $a$, b" => "SELECT ?, ?, b",
    "SELECT a /* user's secret */ FROM b -- it's\nWHERE c = 'secret'" => "SELECT a  FROM b \nWHERE c = ?",
    %(WHERE name = "secret" OR b IN ("a secret")) => "WHERE name = ? OR b IN (?)",
    "WHERE a = 'x\\' AND b = 'secret'" => "WHERE a = ?",
    "SELECT /* a /* b */ it's */ 'secret'" => "SELECT",
    "WHERE a = 'never closed" => "WHERE a = ?",
    "WHERE a = '\xFF' AND b = 1" => "WHERE a = ? AND b = ?",
    "WHERE a = '\xFF'".b => "WHERE a = ?",
    "WHERE é = 'b'".encode("UTF-16LE") => "WHERE é = ?"
  }.freeze

  def test_values_go_and_names_stay
    STANDARD.each { |sql, expected| assert_equal (expected == :same) ? sql : expected, bare(sql) }
  end

  def test_mysql_quotes_strings_both_ways
    assert_equal "INSERT INTO `t1` VALUES (?, ?) \nLIMIT ?", bare(%(INSERT INTO `t1` VALUES ("secret", 'a"b') # it's\nLIMIT 1), mysql: true)
  end

  def test_a_long_statement_is_cut_even_inside_a_value
    assert_equal "SELECT ?…", bare("SELECT '#{"secret" * 1_000_000}'")
  end

  def test_no_quoted_value_survives
    random = Random.new(4)
    pieces = ["'", '"', "\\", "$$", "--", "/*", "*/", "#", "`", "\n", " ", "secret", "é"]
    quoters = {false => ->(text) { text.gsub("'", "''") }, true => ->(text) { text.gsub(/['"\\]/) { |special| "\\#{special}" } }}
    2000.times do
      quoters.each do |mysql, quote|
        values = Array.new(3) { "'#{quote.call(Array.new(random.rand(6)) { pieces.sample(random:) }.join)}'" }
        sql = "INSERT INTO t VALUES (#{values.join(", ")})"
        assert_match(/\AINSERT INTO t VALUES \(\?(, \?){0,2}\)?\z/, bare(sql, mysql:), sql)
      end
    end
  end

  private

  def bare(...) = Rrtrace::Notifications::Sql.without_values(...)
end

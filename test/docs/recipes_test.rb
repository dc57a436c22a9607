# frozen_string_literal: true

require "test_helper"

# Runs each recipe of docs/recipes.md. What a command prints must start with what is shown, but for its times.
class RecipesTest < TestCase
  PAGE = File.read(File.join(ROOT, "docs/recipes.md"), encoding: "UTF-8")
  RECIPES = PAGE.split(/^## /).filter_map { |section| section[/^```console\n(.*?)^```/m, 1]&.then { |session| [section.lines.first, session] } }

  def test_every_section_is_a_recipe_that_runs
    assert_equal PAGE.scan(/^## (.*\n)/).flatten, RECIPES.map(&:first)
    refute_empty RECIPES
  end

  RECIPES.each do |title, session|
    define_method("test_#{title.downcase.scan(/\w+/).join("_")}") do
      PAGE.scan(/^```ruby\n(# (\S+)\n.*?)^```/m) { |source, name| write(name, source) }
      File.symlink(File.join(ROOT, "examples"), path("examples"))
      env = {"PATH" => "#{File.dirname(EXE)}:#{BASE_ENV["PATH"]}", "RUBYLIB" => LIB}
      session.scan(/^\$ (.*)\n((?:[^$].*\n)*)/) do |command, shown|
        printed = succeed(execute("sh", "-c", "exec 2>&1; #{command}", env: env)).out.force_encoding("UTF-8")
        printed = printed.lines.first(shown.lines.size).join unless shown.empty?
        assert_equal timeless(shown), timeless(printed.gsub(File.realpath(dir), "/srv/shop"))
      end
    end
  end

  private

  # The shares of time have no sign, and a folded stack ends in nanoseconds.
  def timeless(text) = text.gsub(/[+-]?[\d.]+ (?:ns|µs|ms|s)\b|(?<= )[\d.]+%(?=  )|(?<=;Cart#price )\d+/, "TIME").gsub(/^ +/, "").squeeze(" ")
end

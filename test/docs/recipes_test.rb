# frozen_string_literal: true

require "test_helper"

# Runs each recipe of docs/recipes.md. In the output shown there, "..." stands for any text.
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
        pattern = shown.split(/(^\.\.\.\n|\.\.\.)/).map { |part| {"...\n" => "(?:.*\n)*", "..." => ".*"}.fetch(part) { Regexp.escape(part) } }
        assert_match(/\A#{pattern.join}\z/, succeed(execute("sh", "-c", command, env: env)).out.force_encoding("UTF-8"))
      end
    end
  end
end

# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../rakelib/support/layers"

class LayersTest < TestCase
  TABLE = <<~TEXT
    | `core/base` | buffers | |
    | `core/wire` | records | `base` |
    | `core/cli` | commands | `wire` |
  TEXT

  def problems(files)
    page = write("docs/architecture.md", files.delete(:table) || TABLE)
    {"core/base/a.h" => "", "core/wire/b.h" => ""}.merge(files).each { |path, text| write(path, text) }
    Layers.new(File.dirname(page, 2)).problems
  end

  def test_a_folder_may_include_what_its_row_leads_to
    assert_empty problems("core/cli/c.c" => %(#include "base/a.h"\n#include "wire/b.h"\n))
  end

  def test_an_include_against_the_table_is_named
    assert_equal ["core/base/a.c may not include core/wire/b.h"], problems("core/base/a.c" => %(#include "wire/b.h"\n))
  end

  def test_a_circle_of_modules_in_one_folder_is_named
    found = problems("core/base/a.c" => %(#include "base/z.h"\n), "core/base/z.h" => %(#include "base/a.h"\n))
    assert_equal ["these include each other in a circle: core/base/a, core/base/z"], found
  end

  def test_a_folder_needs_a_row_and_a_row_may_only_name_those_above_it
    found = problems(:table => TABLE.sub("| |", "| `cli` |"), "core/new/n.c" => "")
    assert_equal ["docs/architecture.md: core/base uses cli, which is not above it in the table", "docs/architecture.md has no row for core/new"], found
  end

  def test_a_version_check_outside_the_vm_folder_is_named
    assert_match(/core.wire.b.h checks Ruby's version/, problems("core/wire/b.h" => "#ifdef HAVE_RB_ANYTHING\n#endif\n").first)
  end
end

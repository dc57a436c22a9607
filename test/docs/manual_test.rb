# frozen_string_literal: true

require "test_helper"

# The manual's links lead somewhere, and so do the code's mentions of its pages.
class ManualTest < TestCase
  def test_links_lead_to_files_and_headings_that_exist
    links = Dir.glob("{README.md,docs/*.md}", base: ROOT).flat_map do |page|
      prose(page).scan(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/).map { |target, heading| [page, target, heading] }
    end
    broken = links.reject do |page, target, heading|
      file = target.empty? ? page : File.join(File.dirname(page), target)
      File.exist?(File.join(ROOT, file)) && (!heading || headings(file).include?(heading))
    end

    refute_empty links
    assert_empty broken
  end

  def test_the_code_names_pages_that_exist
    sources = Dir.glob("{bench,core,ext,lib,rakelib,test,visualizer}/**/*.{c,h,rb,rake}", base: ROOT)
    mentions = sources.flat_map { |source| File.binread(File.join(ROOT, source)).scan(%r{docs/[\w-]+\.md}).map { |page| [source, page] } }

    refute_empty mentions
    assert_empty(mentions.reject { |_, page| File.exist?(File.join(ROOT, page)) })
  end

  def test_the_reference_lists_the_environment_variables_that_the_code_reads
    code = Dir.glob("{core,exe,ext,lib,visualizer}/**/*.{c,h,rb}", base: ROOT).map { |source| File.binread(File.join(ROOT, source)) }.join
    read = code.scan(/(?:getenv\(|ENV\[|ENV\.fetch\(|given\[)"([A-Z_]+)"/).flatten + code.scan(/"(RRTRACE_[A-Z_]+)"/).flatten +
      code.scan(/(?:REVISIONS|SERVICES)\[\] = \{(.*?)\}/m).join.scan(/"(\w+)"/).flatten
    listed = prose("docs/reference.md")[/^## Environment variables.*?^## /m].scan(/^\| (`.*?) \|/).join.scan(/`([A-Z_]+)`/).flatten

    assert_empty read.uniq - listed - %w[GEM_PATH PATH RUBYLIB RUBYOPT]
    assert_empty(listed.reject { |name| code.include?(name) })
  end

  private

  def prose(page) = File.read(File.join(ROOT, page), encoding: "UTF-8").gsub(/^```.*?^```/m, "")

  # As GitHub makes anchors of them.
  def headings(page) = prose(page).scan(/^#+ (.*)/).flatten.map { |title| title.downcase.gsub(/[^\w -]/, "").tr(" ", "-") }
end

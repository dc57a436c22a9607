# frozen_string_literal: true

target :lib do
  signature "sig"
  check "lib"
  library "digest", "logger", "fileutils", "json", "optparse", "shellwords", "socket", "stringio", "tempfile", "tmpdir", "zlib"
end

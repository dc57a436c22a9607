# frozen_string_literal: true

require "test_helper"

# The patching alone, with no Ruby, on each processor and for each way of linking.
class ImportsTest < TestCase
  SOURCES = File.join(__dir__, "imports")
  FLAGS = ["-O1", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-pthread", "-I#{ROOT}/core"].freeze
  CORE_SOURCES = %w[platform/imports_elf base/map base/memory base/reserve base/buffer base/error base/text].map { |name| "#{ROOT}/core/#{name}.c" }
  LINKINGS = {lazy: %w[-Wl,-z,lazy -Wl,-z,norelro], sealed: %w[-Wl,-z,now -Wl,-z,relro], no_plt: %w[-fno-plt -Wl,-z,relro]}.freeze

  EXPECTED = <<~TEXT
    patched: 99 99 99
    loaded later: 99 99 99
    loaded later: 99 99 99
    own: -1, vforks: 1, status: 7
    restored: -1 -1 -1
    readable: 1 0 0
  TEXT

  def test_on_this_processor = check("gcc")

  def test_on_aarch64 = check("aarch64-linux-gnu-gcc", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")

  private

  def check(compiler, *emulator)
    compile = ->(*arguments) { succeed(execute(compiler, *FLAGS, *arguments)) }
    compile.call("-shared", "-fPIC", "#{SOURCES}/patcher.c", *CORE_SOURCES, "-ldl", "-o", "patcher.so")
    compile.call("#{SOURCES}/main.c", "./patcher.so", "-ldl", "-o", "main")
    LINKINGS.each do |name, flags|
      compile.call("-shared", "-fPIC", *flags, "#{SOURCES}/library.c", "-o", "early.so")
      FileUtils.cp(path("early.so"), path("late.so"))
      assert_equal EXPECTED, succeed(execute(*emulator, "./main", "./early.so", "./late.so")).out, name
    end
  end
end

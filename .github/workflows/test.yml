name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: debian:bookworm
      options: --privileged --init # tests make namespaces and run strace
    steps:
      - run: apt-get update -qq && apt-get install -qq -y --no-install-recommends git ca-certificates curl bzip2 ruby ruby-bundler nodejs npm
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  alpine:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    container: ruby:4.0-alpine
    steps:
      - run: apk add bash build-base git zlib-dev zstd-dev zstd-static
      - uses: actions/checkout@v4
      - run: bin/setup --demo
      - run: ruby exe/rrtrace doctor
      - run: ruby -Itest test/ext/scenarios_test.rb

  macos:
    strategy:
      fail-fast: false
      matrix:
        ruby: ["3.1", "4.0"]
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: ${{ matrix.ruby }}
      - run: brew install zstd pkgconf glfw sdl2 freetype fontconfig harfbuzz libpng vulkan-headers vulkan-loader vulkan-volk molten-vk
      - run: bin/setup --demo
      - run: ruby exe/rrtrace doctor
      - run: ruby -Itest test/ext/vm_check_test.rb
      - run: ruby -Itest test/ext/scenarios_test.rb

  windows:
    strategy:
      fail-fast: false
      matrix:
        ruby: ["3.1", "4.0"]
    runs-on: windows-latest
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: ${{ matrix.ruby }}
      - run: gem build rrtrace.gemspec --output rrtrace.gem && gem install --no-document rrtrace.gem prism
      - run: rrtrace doctor
      - run: |
          echo 'def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); fib(15)' >fib.rb
          for engine in hooks probes; do
            rrtrace --engine "$engine" -o "$engine.rrtrace" fib.rb
            rrtrace report "$engine.rrtrace" | grep '^1,973 .*Object#fib'
          done

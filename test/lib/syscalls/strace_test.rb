# frozen_string_literal: true

require "test_helper"

# Runs a traced program under strace, and sets the two accounts of its main thread side by side.
class StraceTest < TestCase
  # What docs/limits.md says is missed: memory, signals, identity, clocks, and libc's own calls.
  UNSEEN = /\A(brk|m(un|re)?map|mprotect|madvise|rt_sig.*|get(p|t|e?u|e?g|res[ug])id|getrandom|clock_gettime|timer_.*|futex|sched_yield|getdents64)\z/
  HOUSEKEEPING = /\A(read|write)\(\d+<anon_inode:\[eventfd\]>/
  LINE = /\A(?<name>\w+)\((?<arguments>.*)\)\s+= (?<result>-?\w+)(?: (?<error>E[A-Z]+))?/

  def test_files
    names = compare(<<~RUBY)
      Dir.mkdir("a folder")
      File.write("a folder/one", "x" * 100_000)
      File.open("a folder/one", "r+") do |file|
        file.read(10)
        file.seek(5)
        file.pwrite("y", 3)
        file.pread(4, 2)
        file.flock(File::LOCK_EX)
        file.truncate(50)
        file.fsync
        file.stat
      end
      File.rename("a folder/one", "two")
      File.symlink("two", "three")
      File.readlink("three")
      File.lstat("three")
      File.chmod(0o600, "two")
      File.exist?("missing")
      File.read("missing") rescue nil
      File.delete("two", "three")
      Dir.rmdir("a folder")
    RUBY
    assert_empty [open_call, "read", "write", "close", "pread64", "pwrite64", "flock", "fsync", "readlink"] - names
  end

  def test_sockets_pipes_and_waits
    names = compare(<<~RUBY, before: 'require "socket"; server = TCPServer.new("127.0.0.1", 0); address = server.local_address')
      client = Socket.new(:INET, :STREAM)
      client.connect(address)
      served = server.accept
      client.send("hello", 0)
      served.recv(5)
      served.wait_readable(0.001)
      IO.select([served], nil, nil, 0.001)
      client.shutdown
      reader, writer = IO.pipe
      reader.read_nonblock(1, exception: false)
      sleep 0.001
      [client, served, reader, writer].each(&:close)
    RUBY
    assert_empty %w[socket connect accept4 sendto recvfrom ppoll shutdown pipe2] - names
  end

  def test_sqlite
    skip "the sqlite3 gem is not built for the musl Ruby" if self.class.musl?
    names = compare(<<~RUBY, before: 'require "sqlite3"; SQLite3::Database.new("warm.db").execute("create table t (n)")', env: BUNDLE)
      db = SQLite3::Database.new("test.db")
      db.execute("create table t (n)")
      3.times { |n| db.execute("insert into t values (?)", [n]) }
      db.close
    RUBY
    assert_empty %w[openat pwrite64 fcntl unlink] - names
    trace = read("t.rrtrace")
    assert_includes trace.ancestors(trace.named("pwrite64").last).map { |row| row["name"] }, "SQLite3::Statement#step"
  end

  private

  # Gives the names of the calls, on which both agreed.
  def compare(source, before: "", env: {})
    write("program.rb", <<~RUBY)
      Rrtrace.start(output: "t.rrtrace")
      #{before}
      GC.disable
      File.exist?("BEGIN")
      #{source}
      File.exist?("END")
    RUBY
    succeed(execute("strace", "-o", "strace.txt", "-y", "-s", "4", RUBY, "-I", LIB, "-rrrtrace", "program.rb", env: env))
    lines = between_markers(File.readlines(path("strace.txt"))) { |line| line[/"(BEGIN|END)"/, 1] }
    # musl's open sets the flag again, for old kernels.
    lines = lines.reject.with_index { |line, at| line.include?("F_SETFD") && lines[at - 1].match?(/\Aopen\(.*O_CLOEXEC/) }
    expected = lines.grep_v(HOUSEKEEPING).filter_map { |line| LINE.match(line) }.reject { |call| UNSEEN.match?(call[:name]) }
    rows = between_markers(read("t.rrtrace").of("syscall")) { |row| row["path"] }

    assert_equal expected.map { |call| [call[:name], Integer(call[:result]), call[:error]] },
      rows.map { |row| row.values_at("name", "result", "error") }
    expected.zip(rows) do |call, row|
      assert_equal call[:arguments][/\A(?:\[\{fd=)?(\d+)/, 1], row["fd"].to_s, call.string if row["fd"]
      assert_equal call[:arguments][/"(.*?)"/, 1], row["path"], call.string if row["path"]
    end
    rows.map { |row| row["name"] }
  end

  def between_markers(list) = list.drop_while { |item| yield(item) != "BEGIN" }.drop(1).take_while { |item| yield(item) != "END" }
end

# frozen_string_literal: true

# One answer, reached in each of the ways that are hard on a tracer.
class Square
  LOCK = Mutex.new

  def initialize(number)
    @number = number
  end

  def plainly = Array.new(100) { @number.to_s }.sum(&:to_i) / 100 * @number

  def by_query = ActiveRecord::Base.with_connection { |connection| connection.select_value("SELECT #{@number} * #{@number}") }

  def under_lock = LOCK.synchronize { after(0.005) }

  def in_fiber = Enumerator.produce { plainly }.next

  def slowly = after(0.35)

  def overdue = after(1.2)

  def after_compaction = GC.compact && plainly

  def after_timeout
    Timeout.timeout(0.01) { loop { LOCK.synchronize { plainly } } }
  rescue Timeout::Error
    plainly
  end

  def in_child
    IO.pipe do |reader, writer|
      child = fork do
        writer.puts Rrtrace.capture(slower_than: 0, name: "child") { plainly }
        exit!(true)
      end
      Process.wait2(child).last.success? ? Integer(reader.gets) : raise("the child failed")
    end
  end

  private

  def after(seconds) = sleep(seconds) && plainly
end

# Situation: a stack overflow is rescued where no method returns afterwards, so no return shows that the frames are gone.
# Right result: the next call is at the top level again.
# calls: Well.next_job 2
# depth at most: Well.next_job 0
module Well
  def self.sink(n) = sink(n + 1) + 1

  def self.next_job = "done"
end

begin
  Well.sink(0)
rescue SystemStackError
  Well.next_job
end
puts Well.next_job

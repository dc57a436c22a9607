# frozen_string_literal: true

require "zlib"

# Writes a trace file from a script of what each thread does, so that a test knows every figure exactly.
# Times are in milliseconds, and each thread's clock starts at 0.
class Sketch
  MS = 1_000_000
  KINDS = {call: 1, c_call: 2, block: 3, span: 4, syscall: 5, gc: 6, state: 7, stall: 8, mark: 9, gap: 15, frame: 16, counter: 17, sample: 18, allocation: 21}.freeze
  OPS = {leave: 1, enter: 2, instant: 3, pause: 4, resume: 5, track: 6, first_track: 7}.freeze
  FLAGS = {nil => 0, :open => 1, :cut => 2, :clipped => 4}.freeze

  AT_START = %i[stack unit fd host].freeze

  Stack = Struct.new(:number)

  # One thread's script.
  class Script
    def initialize(sketch, thread)
      @sketch = sketch
      @thread = thread
      @time = 0
      @track = sketch.track(thread, states: false)
      @states = sketch.track(thread, states: true)
      event(@states, :enter, sketch.name(:state, "running"))
    end

    def work(ms) = @time += (ms * MS).round

    def call(name, ms = 0, path: "/app/app.rb", line: 1, **options, &block) = nest(@sketch.name(:call, name, path, line), ms, **options, &block)

    %i[c_call span syscall gc stall].each do |kind|
      define_method(kind) { |name, ms = 0, **options, &block| nest(@sketch.name(kind, name), ms, **options, &block) }
    end

    def mark(name) = event(@track, :instant, @sketch.name(:mark, name))

    def counter(name, value) = event(@states, :instant, @sketch.name(:counter, name), details: {value:})

    # Frames are "name" or "name path:line", outermost first.
    def stack(*frames) = @sketch.stack(frames)

    # Spends `ms`, and then takes the sample that stands for them.
    def sample(ms, *frames, **details)
      work(ms)
      event(@track, :instant, @sketch.frame(frames.last, :sample), details: {weight_ns: (ms * MS).round, stack: stack(*frames), **details})
    end

    def allocation(name, *frames, **details) = event(@track, :instant, @sketch.name(:allocation, name), details: {stack: stack(*frames), **details})

    def gap(why, dropped) = event(@track, :instant, @sketch.name(:gap, why), details: {dropped:})

    def state(name)
      event(@states, :leave)
      event(@states, :enter, @sketch.name(:state, name))
    end

    %i[ready suspended].each do |name|
      define_method(name) do |ms = 0, &block|
        state(name.to_s)
        work(ms)
        block&.call
        state("running")
      end
    end

    def other_fiber
      outer = @track
      event(outer, :pause)
      @track = @sketch.track(@thread, states: false)
      yield
      event(@track = outer, :resume)
    end

    # Anything that a thread can do, at random.
    def improvise(random, depth = 0)
      random.rand(5).times do
        case random.rand((depth < 12) ? 10 : 6)
        when 0..2 then send(%i[work ready suspended].sample(random:), random.rand(9))
        when 3 then send(%i[gc syscall stall].sample(random:), "leaf", random.rand(9))
        when 4 then mark("here")
        when 5 then c_call("Thread::Mutex#synchronize") { suspended(random.rand(3)) }
        when 6 then other_fiber { improvise(random, depth + 1) }
        else call("m#{random.rand(30)}") { improvise(random, depth + 1) }
        end
      end
    end

    def finish = event(@states, :leave)

    private

    def event(track, op, name = nil, flag: nil, details: {}) = @sketch.add(@time, track, op, name, flag, details)

    def nest(name, ms, flag: nil, **details)
      event(@track, :enter, name, details: details.slice(*AT_START))
      work(ms)
      yield if block_given?
      event(@track, :leave, flag:, details: details.except(*AT_START))
    end
  end

  def initialize(**details)
    @catalog = "".b
    @names = {}
    @stacks = {}
    @events = []
    @threads = @tracks = 0
    entry(2, 0, varints(42) + sized(encode({ruby: "3.4.8", directory: "/app"}.merge(details))))
  end

  def thread(name = nil, &script)
    id = (@threads += 1) - 1
    entry(3, id, varints(0, id + 1))
    entry(5, id, sized(name)) if name
    Script.new(self, id).tap { |thread| thread.instance_exec(&script) }.finish
  end

  def note(text) = entry(6, 0, sized(text))

  def name(kind, text, path = "", line = 0)
    @names[[kind, text, path, line]] ||= entry(1, @names.size, varints(KINDS.fetch(kind), line) + sized(text) + sized(path))
  end

  def frame(frame, kind = :frame)
    text, path, line = frame.match(/\A(.*?)(?: (\S+):(\d+))?\z/m).captures
    name(kind, text, path || "", line.to_i)
  end

  def stack(frames)
    Stack.new(frames.reduce(0) { |below, text| @stacks[[below, text]] ||= entry(8, @stacks.size, varints(below, frame(text))) + 1 })
  end

  def track(thread, states:) = entry(4, (@tracks += 1) - 1, varints(thread, states ? 1 : 0, states ? 0 : @tracks))

  def add(time, *rest) = @events << [time, @events.size, *rest]

  # One chunk, uncompressed.
  def bytes
    columns = self.columns
    last = @events.map(&:first).max || 0
    dropped = @events.sum { |event| event.last.fetch(:dropped, 0) }
    meta = [0, 0, 0, last, @events.size, dropped].pack("LLqqQQ")
    start = [["\x89RRTRACE", 0, @stacks.empty? ? 1 : 2].pack("a8qL"), "\0" * 12, "\0" * 12].map { |part| sealed(part) }
    [*start, block(1, "", [@catalog]), block(2, meta, columns), block(1, "", [varints(7, 0) + sized(varints(last))])].join
  end

  def columns
    ops, times, extras = columns = Array.new(3) { "".b }
    clock = 0
    seen = {}
    @events.sort_by { |event| event.first(2) }.each do |time, _, track, op, name, flag, details|
      ops << varints(OPS[seen[track] ? :track : :first_track], OPS[op])
      extras << (seen[track] ? varints(track) : varints(track, 0, 0))
      extras << varints(*name, FLAGS[flag]) << sized(encode(details)) unless %i[pause resume].include?(op)
      times << varints(time - clock)
      clock = time
      seen[track] = true
    end
    columns
  end

  private

  def varints(*numbers) = numbers.flat_map { |number| number.digits(128).map { |digit| digit | 128 }.tap { |digits| digits[-1] -= 128 } }.pack("C*")

  def sized(text) = varints(text.bytesize) + text.b

  def encode(details)
    details.map do |label, value|
      next "\5".b + sized(label.to_s) + sized(value) if value.is_a?(String)
      next "\2".b + sized(label.to_s) if value == true
      next "\10".b + sized(label.to_s) + sized(encode(value)) if value.is_a?(Hash)
      next "\11".b + sized(label.to_s) + sized(varints(value.number)) if value.is_a?(Stack)
      next "\4".b + sized(label.to_s) + [value].pack("E") if value.is_a?(Float)
      "\3".b + sized(label.to_s) + varints((value << 1) ^ (value >> 63))
    end.join
  end

  def entry(type, id, fields)
    @catalog << varints(type, id) << sized(fields)
    id
  end

  def sealed(part) = part.b + [Zlib.crc32(part)].pack("L")

  def block(type, meta, columns)
    meta = meta.b + columns.flat_map { |column| [column.bytesize] * 2 }.pack("L*")
    head = [0x4b4c42f2, type, meta.bytesize, columns.join.bytesize, Zlib.crc32(columns.join)].pack("LSSLL")
    head + [Zlib.crc32(head + meta)].pack("L") + meta + columns.join
  end
end

# A test of the commands that read a trace.
class SketchCase < TestCase
  MS = Sketch::MS

  def sketch(file = "t.rrtrace", **details, &plan) = write(file, Sketch.new(**details).tap { |sketch| sketch.instance_exec(&plan) }.bytes)

  # A trace of one thread.
  def script(file = "t.rrtrace", **details, &steps) = sketch(file, **details) { thread("main", &steps) }

  def text(*arguments) = succeed(execute(CORE, *arguments)).out.force_encoding("UTF-8")

  def json(*arguments) = JSON.parse(text(*arguments, "--json"))

  def ms(row, *fields) = fields.map { |field| row.fetch("#{field}_ns").fdiv(MS) }

  def assert_refused(code, message, *arguments)
    result = execute(CORE, *arguments)
    assert_equal [code, "", 1], [result.code, result.out, result.err.lines.size], result.err
    assert_includes result.err, message
  end
end

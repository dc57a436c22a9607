# frozen_string_literal: true

module Bench
  # A figure, and half the width of its 95% interval.
  Estimate = Struct.new(:value, :margin, :digits) do
    # The block works the figure out from a list of independent runs. The interval comes from how much the figure moves
    # when each run in turn is left out (the jackknife), which suits ratios and percentiles as well as means.
    def self.of(runs, digits: 3)
      return new(yield(runs), nil, digits) if runs.size < 2
      others = runs.each_index.map { |at| yield runs[...at] + runs[at + 1..] }
      mean = others.sum / others.size
      freedom = runs.size - 1
      new(yield(runs), student(freedom) * Math.sqrt(others.sum { |other| (other - mean)**2 } * freedom / runs.size), digits)
    end

    # Student's t for 95%, to within a hundredth of its value.
    def self.student(freedom) = (freedom == 1) ? 12.71 : 1.96 + 2.4 / freedom + 3.0 / freedom**2 + 3.2 / freedom**3

    def <=(other) = value <= other

    def to_s = [value, margin].compact.map { |number| format("%.#{digits}f", number) }.join(" ± ")
  end
end

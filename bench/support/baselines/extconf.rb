# frozen_string_literal: true

require "mkmf"

core = File.expand_path("../../../core", __dir__)
append_cflags("-O2")
# standard:disable Style/GlobalVars
$INCFLAGS << " -I#{core.quote}"
$VPATH << "#{core}/platform"
$srcs = %w[baselines.c clock.c]
# standard:enable Style/GlobalVars
create_makefile("baselines")

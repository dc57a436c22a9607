# frozen_string_literal: true

require "mkmf"

core = "$(srcdir)/../../../core"
append_cflags("-O2")
# standard:disable Style/GlobalVars
$INCFLAGS << " -I#{core}"
$VPATH << "#{core}/platform"
$srcs = %w[baselines.c clock.c]
# standard:enable Style/GlobalVars
create_makefile("baselines")

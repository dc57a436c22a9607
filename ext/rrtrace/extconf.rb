# frozen_string_literal: true

require "mkmf"
require_relative "../build_settings"
require_relative "../zstd_library"

have_func("rb_internal_thread_add_event_hook", "ruby/thread.h")
have_func("rb_internal_thread_specific_get", "ruby/thread.h")
have_func("rb_class_attached_object", "ruby.h")
have_func("rb_profile_thread_frames", "ruby/debug.h")
have_func("rb_postponed_job_preregister", "ruby/debug.h")

zstd = ZstdLibrary.find(RbConfig::CONFIG["CC"])

# mkmf wants all sources in one folder, so the objects get rules of their own.
own = BuildSettings.sources("ext/rrtrace/**/*.c")
sources = own + BuildSettings.core_sources
BuildSettings.link_root
# standard:disable Style/GlobalVars
$srcs = []
$objs = sources.map { |source| BuildSettings.object(source) } + zstd.objects
$libs = "#{$libs} #{(zstd.libraries + BuildSettings.libraries).shelljoin}"
# standard:enable Style/GlobalVars

# The folder keeps each Ruby's build apart, since `rrtrace -- COMMAND` can meet another Ruby than its own.
create_makefile("rrtrace/native/#{RUBY_VERSION[/\d+\.\d+/]}/rrtrace")
headers = %w[rubyhdrdir rubyarchhdrdir].flat_map { |key| ["-isystem", RbConfig::CONFIG[key]] }
# The core gets none of Ruby's flags, so that ccache can share its objects between Rubies and with the programs.
compile = "$(CC) -fPIC $(ARCH_FLAG) #{BuildSettings.flags.shelljoin}"
core = "#{compile} #{BuildSettings.recipe(zstd.flags)}"
in_ruby = "#{core} $(CPPFLAGS) #{headers.shelljoin} -Iroot/ext/rrtrace#{" -DRR_IN_RUBY" if BuildSettings::WINDOWS}"
File.write("Makefile", BuildSettings.object_rules(own, in_ruby) + BuildSettings.object_rules(sources - own, core) + zstd.rules(compile), mode: "a")

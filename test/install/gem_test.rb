# frozen_string_literal: true

require_relative "installing"

# The built gem, installed as it is shipped by an ordinary user whose home folder has a space in it.
class GemTest < TestCase
  include Installing

  def test_an_ordinary_user_installs_and_uses_the_built_gem
    home = path("Zoë's home")
    FileUtils.mkdir(home)
    succeed(execute("gem", "build", "rrtrace.gemspec", "--output", path("rrtrace.gem"), chdir: ROOT))
    @place = {env: {"HOME" => home, "MAKEFLAGS" => MAKEFLAGS, "RRTRACE_CFLAGS" => "-O0 -g0", "XDG_CACHE_HOME" => nil, "XDG_DATA_HOME" => nil}, chdir: home}
    @place[:env]["GEM_PATH"] = "#{ZSTD_GEM.base_dir}:" # the colon keeps the usual folders
    become_ordinary
    succeed(run_there("gem", "install", "--user-install", "--local", "--no-document", path("rrtrace.gem")))
    command = File.join(succeed(run_there(RUBY, "-e", "print Gem.user_dir")).out.force_encoding("UTF-8"), "bin/rrtrace")

    assert_main_job(home, command)
    assert_zstd_is_hidden(Dir.glob("#{home}/**/native/*/rrtrace.so", File::FNM_DOTMATCH).fetch(0))
    File.write(File.join(home, "gems.rb"), "p Gem.loaded_specs.keys.grep(/rrtrace|zstd/)")
    assert_equal "[]\n", succeed(run_there(command, "-o", "gems.rrtrace", "gems.rb")).out
    succeed(run_there(command, "view", "script.rrtrace", "--screenshot", "my picture.png"))
    assert_equal "\x89PNG".b, File.binread(File.join(home, "my picture.png"), 4)
    assert_match(/yes +recording.*yes +screenshots/m, succeed(run_there(command, "doctor")).out)

    assert_empty Dir.glob("#{home}/**/*", File::FNM_DOTMATCH).select { |file| File.symlink?(file) }
    succeed(run_there("gem", "uninstall", "--user-install", "--executables", "rrtrace"))
    refute File.exist?(command)
  end

  private

  def become_ordinary
    return unless Process.euid.zero?

    nobody = Etc.getpwnam("nobody")
    FileUtils.chown_R(nobody.uid, nobody.gid, dir)
    @place.merge!(uid: nobody.uid, gid: nobody.gid)
  end
end

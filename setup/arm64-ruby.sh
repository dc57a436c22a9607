#!/bin/bash
# Unpacks Debian's Ruby for arm64, which test/platforms runs under qemu-user. apt keeps its state in a folder
# of its own, so the machine's packages and architectures stay as they are.
set -euo pipefail
root="$HOME/.cache/rrtrace/arm64"
[ -f "$root/usr/include/zstd.h" ] && exit

echo "==> Unpacking Debian's Ruby for arm64 into $root"
work="$root.partial"
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/root"
cd "$work"
touch status
options=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)"
  -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work")
apt-get "${options[@]}" -qq update || true # one broken source should not keep the others from being used
ruby=$(apt-cache "${options[@]}" depends libruby | sed -n 's/.*Depends: lib\(ruby[0-9.]*\)$/\1/p')
apt-get "${options[@]}" -qq download "$ruby" "lib$ruby" "$ruby-dev" libc6 libcrypt1 libgcc-s1 libgmp10 \
  libzstd1 libzstd-dev zlib1g zlib1g-dev
for package in *.deb; do dpkg -x "$package" root; done
ln -s "$ruby" root/usr/bin/ruby
# The package's own link is absolute, so it leads out of this folder.
ln -sfr "$(find root -name libz.so.1)" root/usr/lib/aarch64-linux-gnu/libz.so
rm -rf "$root"
mv root "$root"
rm -rf "$work"

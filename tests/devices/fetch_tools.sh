#!/usr/bin/env bash
# Unpacks, into the given folder, what the test devices need and Debian's own suite cannot install:
# adb and adbd from its backports, and a static AArch64 BusyBox. It changes nothing else.
set -euo pipefail
folder=$(realpath -m "$1")
mkdir -p "$folder"/{lists/partial,debs}
cd "$folder/debs"

suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $suite" | sed -n 1p)
key=signed-by=/usr/share/keyrings/debian-archive-keyring.gpg
cat >../sources.list <<END
deb [arch=arm64 $key] $mirror $suite main
deb [arch=$(dpkg --print-architecture) $key] $mirror $suite-backports main
END
apt=(apt-get -qq -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$folder/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
  -o APT::Architectures::=arm64 -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" download busybox-static:arm64 \
  {adb,adbd,android-lib{base,boringssl,cutils,log,ziparchive}}/"$suite-backports"
for package in *.deb; do
  dpkg-deb --extract "$package" "$folder"
done
rm -r "$folder"/{lists,debs}

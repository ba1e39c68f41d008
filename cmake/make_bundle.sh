#!/bin/sh
# Packs the runner, ExecuTorch's libraries, the compiler's C and C++ libraries, and their licences.
set -eu
bundle=$1 runner=$2 executorch=$3 compiler=$4 strip=$5
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mkdir "$folder/lib" "$folder/licences"

"$strip" -o "$folder/etfast-run" "$runner"
cp "$executorch/version.py" "$folder"
for library in "$executorch"/lib/libexecutorch*.so; do
  case $library in *cuda.so) ;; *) cp "$library" "$folder/lib" ;; esac
done
for name in libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1 libstdc++.so.6 libgcc_s.so.1; do
  cp "$("$compiler" -print-file-name="$name")" "$folder/lib"
done
loader=$(readelf --program-headers "$runner" | sed -n 's|.*interpreter: .*/\(.*\)]|\1|p')
cp "$("$compiler" -print-file-name="$loader")" "$folder/lib/ld.so"

cp "$(dirname "$0")/../LICENSE" "$folder/licences/etfast"
cp "$executorch"/../executorch-*.dist-info/licenses/LICENSE "$folder/licences/executorch"
for name in libc.so.6 libstdc++.so.6; do
  path=$(realpath "$("$compiler" -print-file-name="$name")")
  package=$(dpkg-query --search "*${path#/usr}" | sed -n '1s/[:,].*//p')
  cp "/usr/share/doc/$package/copyright" "$folder/licences/$package"
  dpkg-query --show --showformat '${Package} is built from the Debian source package ${source:Package} ${source:Version}.\n' \
    "$package" | uniq >>"$folder/licences/SOURCES"
done
cp /usr/share/common-licenses/LGPL-2.1 /usr/share/common-licenses/GPL-3 "$folder/licences"

# The same contents give the same file, which a device then has already.
tar --create --gzip --file "$bundle" --directory "$folder" --sort=name --mtime=@0 \
  --owner=0 --group=0 --numeric-owner etfast-run lib licences version.py

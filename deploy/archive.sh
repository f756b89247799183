#!/bin/sh
# Packs a built binary as OUT/tidegate-vVERSION-TARGET.tar.gz, and prints that path.
# The same files always give the same archive. Needs GNU tar.
set -eu

if [ $# -ne 3 ]; then
  echo "usage: $0 BINARY TARGET OUT" >&2
  exit 2
fi
binary=$1 target=$2 out=$3
root=$(dirname "$0")/..
name=tidegate-$(sed -n 's/^appVersion: //p' "$root/deploy/tidegate/Chart.yaml")-$target

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/$name" "$out"
install -m 755 "$binary" "$stage/$name/tidegate"
cp "$root/LICENSE" "$root/README.md" "$stage/$name"

tar --create --file="$stage/archive.tar" --directory="$stage" --sort=name --mode=u=rwX,go=rX \
  --mtime="@${SOURCE_DATE_EPOCH:-0}" --owner=0 --group=0 --numeric-owner "$name"
gzip --no-name --best "$stage/archive.tar"
mv "$stage/archive.tar.gz" "$out/$name.tar.gz"
echo "$out/$name.tar.gz"

#!/bin/sh
# Copies artifacthub/ to OUT/POLICY/VERSION/, with the registry and the time of a release in place
# of its placeholders. Earlier versions in OUT stay.
set -eu

if [ $# -ne 3 ]; then
  echo "usage: $0 HOST/PATH RFC3339-TIME OUT" >&2
  exit 2
fi
registry=${1#registry://} time=$2 out=$3
case $registry$time in *[!A-Za-z0-9._:/+-]*)
  echo "$0: the registry or the time holds a character that neither can have" >&2
  exit 2
esac

for package in "$(dirname "$0")"/../artifacthub/*/; do
  version=$(sed -n 's/^version: //p' "$package/artifacthub-pkg.yml" | tr -d '"')
  folder=$out/$(basename "$package")/$version
  mkdir -p "$folder"
  cp "$package"/* "$folder"
  sed -e "s|registry\.invalid|${registry%/}|g" -e "s|^createdAt: .*|createdAt: \"$time\"|" \
    "$package/artifacthub-pkg.yml" >"$folder/artifacthub-pkg.yml"
done

#!/usr/bin/env bash
set -euo pipefail

usage="Builds the conda package.

  ./bazel run //tools:package -- --output_dir=dist

  --output_dir=DIR  Becomes a channel with the package ardnp.
  --git_url=URL     Builds that repository's default branch, not this checkout."

wrong_usage() {
  echo "ERROR: $1. See --help." >&2
  exit 2
}

output_dir='' git_url=''
for argument; do
  case $argument in
  --output_dir=?*) output_dir=${argument#*=} ;;
  --git_url=?*) git_url=${argument#*=} ;;
  --help) echo "$usage" && exit ;;
  *) wrong_usage "unexpected argument \"$argument\"" ;;
  esac
done
[[ $output_dir ]] || wrong_usage "--output_dir is needed"

cd "$BUILD_WORKING_DIRECTORY"
mkdir -p -- "$output_dir"
output_dir=$(realpath -- "$output_dir")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ $git_url ]]; then
  git clone --quiet --depth=1 -- "$git_url" "$scratch/ardnp"
  cd "$scratch/ardnp"
  trap './bazel clean --expunge; rm -rf "$scratch"' EXIT
  ./bazel run //tools:package -- --output_dir="$output_dir"
  exit
fi

cd "$BUILD_WORKSPACE_DIRECTORY"
# The package depends on conda-forge's libtorch, so it must be built with that.
unset ARDNP_TORCH
./bazel build --show_result=0 //tools/conda:contents
export ARDNP_FILES=$PWD/bazel-bin/tools/conda/contents.runfiles/ardnp

PATH=$(third_party/conda_prefix.sh third_party/environments/package.yml)/bin:$PATH
jq --slurp 'map({(.name): ["\(.version) \(.build)"]}) | add' \
  "$(third_party/conda_prefix.sh environment.yml)"/conda-meta/*.json >"$scratch/versions.yaml"
rattler-build build --recipe=tools/conda/recipe.yaml --variant-config="$scratch/versions.yaml" \
  --channel=conda-forge --output-dir="$scratch/built" --log-style=plain &>"$scratch/log" ||
  { cat "$scratch/log" >&2 && exit 1; }
# A folder must already look like a channel. Its other packages stay.
mkdir -p "$output_dir/noarch"
[[ -e $output_dir/noarch/repodata.json ]] || echo '{}' >"$output_dir/noarch/repodata.json"
chmod +r "$scratch"/built/linux-64/*.conda
rattler-build publish --to="file://$output_dir" --force --quiet "$scratch"/built/linux-64/*.conda
echo "Built" "$output_dir"/linux-64/"$(basename "$scratch"/built/linux-64/*.conda)"

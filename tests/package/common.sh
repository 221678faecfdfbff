# shellcheck shell=bash
# Moves the calling script into a scratch directory outside the checkout, which holds a copy of the consumer.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
cp -r "$root/tests/package/consumer" consumer

compiler=("${CXX:-c++}")
if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$scratch
    compiler=(ccache "${compiler[@]}")
fi

die() {
    echo "package: $*" >&2
    exit 1
}

# Makes this machine, which has nlohmann/json for the tests, behave like a user's that does not.
hide_json() {
    mkdir -p hidden/nlohmann
    echo '#error "a user of kvlease may not have nlohmann/json"' |
        tee hidden/nlohmann/json.hpp >hidden/nlohmann/json_fwd.hpp
    export CPATH=$scratch/hidden
}

# usage: run_cmake_consumer CMAKE_ARGUMENT...
run_cmake_consumer() {
    rm -rf build
    cmake -S consumer -B build -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON --no-warn-unused-cli "$@" >/dev/null
    cmake --build build --parallel "$(nproc)"
    "$root/scripts/with-redis" build/consumer
}

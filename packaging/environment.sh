# Sourced by the scripts beside it. Makes sure that the environment exists, and puts it on the PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environment=${XDG_CACHE_HOME:-$HOME/.cache}/fixpoint/env

create_environment() {
    local tool
    tool=$(command -v micromamba mamba conda | head -n 1 || true)
    tool=${tool:-${MAMBA_EXE:-${CONDA_EXE:-}}}
    if [[ -z $tool ]]; then
        echo "Fixpoint gets its compiler and libraries through micromamba, mamba or conda, and none" >&2
        echo "is on the PATH. To install micromamba, see" >&2
        echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
        exit 2
    fi
    echo "==> Creating the environment in $environment" >&2
    rm -rf "$environment"
    "$tool" env create --yes --prefix "$environment" --file "$root/packaging/environment.yml" >&2
    # Written last, so that an interrupted set-up starts over.
    cp "$root/packaging/environment.yml" "$environment/environment.yml"
}

# Builds the given targets, or all, optimised.
build() {
    echo "==> Building in $root/build" >&2
    if [[ $root/CMakePresets.json -nt $root/build/build.ninja ]]; then
        cmake -S "$root" --preset release >&2
    fi
    cmake --build "$root/build" ${1:+--target "$@"} >&2
}

if ! cmp -s "$root/packaging/environment.yml" "$environment/environment.yml"; then
    create_environment
fi
export CONDA_PREFIX=$environment
export PATH=$environment/bin:$PATH

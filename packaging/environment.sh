# Sourced by the scripts beside it. Makes sure that the environment exists, and puts it on the PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environments=${XDG_CACHE_HOME:-$HOME/.cache}/fixpoint
environment=$environments/env

# provide_environment FOLDER FILE: creates it, unless it was made from that very file.
provide_environment() {
    local folder=$1 file=$2 tool
    if cmp -s "$file" "$folder/environment.yml"; then
        return
    fi
    tool=$(command -v micromamba mamba conda | head -n 1 || true)
    tool=${tool:-${MAMBA_EXE:-${CONDA_EXE:-}}}
    if [[ -z $tool ]]; then
        echo "Fixpoint gets its compiler and libraries through micromamba, mamba or conda, and none" >&2
        echo "is on the PATH. To install micromamba, see" >&2
        echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
        exit 2
    fi
    echo "==> Creating the environment in $folder" >&2
    rm -rf "$folder"
    "$tool" env create --yes --prefix "$folder" --file "$file" >&2
    # Written last, so that an interrupted set-up starts over.
    cp "$file" "$folder/environment.yml"
}

# provide_runtime ROLE VERSION: ONNX Runtime from its makers' wheel, which is newer than conda-forge's.
provide_runtime() {
    local folder=$environment/opt/onnxruntime-$1
    if [[ ! -e $folder/onnxruntime/capi/libonnxruntime.so.$2 ]]; then
        echo "==> Installing ONNX Runtime $2" >&2
        rm -rf "$folder"
        "$environment/bin/python" -m pip install --quiet --no-deps --no-compile --only-binary=:all: \
            --target "$folder" "onnxruntime==$2" >&2
    fi
}

# Runs the Python of tools-environment.yml.
tools_python() {
    provide_environment "$environments/tools" "$root/packaging/tools-environment.yml"
    "$environments/tools/bin/python" "$@"
}

# Builds the given targets, or all, optimised.
build() {
    echo "==> Building in $root/build" >&2
    if [[ $root/CMakePresets.json -nt $root/build/build.ninja ]]; then
        cmake -S "$root" --preset release >&2
    fi
    cmake --build "$root/build" ${1:+--target "$@"} >&2
}

provide_environment "$environment" "$root/packaging/environment.yml"
provide_runtime bundled 1.32.0
provide_runtime oldest 1.19.0
export CONDA_PREFIX=$environment
export PATH=$environment/bin:$PATH

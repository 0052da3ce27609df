# Everything that building, testing and running Fixpoint needs.
name: fixpoint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qt6-main=6.12
  - font-inter=4.1
  # For its copy of the Codicons, an icon font.
  - qtawesome=1.4
  - libonnx=1.22
  - libprotobuf=7.35
  - graphviz=14.1
  - spdlog=1.17
  - cli11=2.7
  - nlohmann_json=3
  - mimalloc=3.4
  - miniz=3
  - libpng=1.6
  - libjpeg-turbo=3
  - libexif=0.6
  - libsndfile=1.2
  - soxr=0.1
  - eigen=5
  - tokenizers=0.23
  # For its headers. The libraries come from environment.sh.
  - onnxruntime-cpp=1.24=*cpu
  - gxx=16
  - binutils=2
  - cmake=4
  - ninja
  - ccache
  - lld=22
  - pkg-config
  - clang-tools=22
  - clang-22
  - nanobind=2
  - scikit-build-core=1
  - pip
  - patchelf>=0.18
  - pytest
  - ruff
  - mypy
  # The Python package holds ONNX's own operator tests.
  - onnx=1.22

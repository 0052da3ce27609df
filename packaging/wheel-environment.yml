# The Python that builds the wheel. The compiler and the libraries are those of environment.yml,
# whose own Python is older than the stable ABI that nanobind needs.
name: fixpoint-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2
  - scikit-build-core=1
  - pip

# The Python that builds the wheel and the README's animation. That of environment.yml is older than
# the stable ABI that nanobind needs.
name: fixpoint-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2
  - scikit-build-core=1
  - auditwheel=6
  - py-lief=0.17
  - pip
  - pillow

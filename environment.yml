# The compiler and the libraries. Bazel installs them on first use.
channels:
  - conda-forge
dependencies:
  - benchmark=1.9.5
  - glog=0.7.1
  - gtest=1.18
  - gxx_linux-64=16
  - indicators=2.3
  - libabseil=20260526
  - libarrow=25
  - libboost-headers=1.91
  - libhwy=1.4
  - libnetcdf=4.10
  - libparquet=25
  - libprotobuf=7.35
  - libtorch=2.14.1=cpu*
  - lld=22
  - nanobind=2.12
  - nlohmann_json=3.12
  - openmpi=5.0
  - pandas=3.0
  - plplot=5.15
  - pyarrow-core=25
  - pytest=9.1
  - python=3.13
  - pytorch=2.14.1=cpu*
  - xarray=2026.9

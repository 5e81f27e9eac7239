# The conda package. package.sh builds the programs first, and sets the variables.

package:
  name: ardnp
  version: ${{ env.get("ARDNP_VERSION") }}

build:
  script:
    env:
      FILES: ${{ env.get("ARDNP_FILES") }}
    content: |
      copy() { cp --recursive --dereference --no-preserve=mode "$@"; }
      copy "$FILES/LICENSE" .
      mkdir -p "$PREFIX/share/ardnp"
      copy "$FILES"/{configs,examples} "$PREFIX/share/ardnp"
      copy "$FILES/python/ardnp" "$SP_DIR"
      for tool in eval fit predict; do
        install "$FILES/tools/$tool" "$PREFIX/bin/ardnp-$tool"
      done
      patchelf --set-rpath "$PREFIX/lib" "$PREFIX"/bin/ardnp-* "$SP_DIR/ardnp/_core.so"

requirements:
  build:
    - patchelf
  # Each has the version that the programs were built against, and says itself
  # which versions can stand in for that.
  host:
    - glog
    - libabseil
    - libarrow
    - libhwy
    - libnetcdf
    - libparquet
    - libprotobuf
    - libtorch
    - openmpi
    - plplot
    - python
  run:
    - _openmp_mutex
    - libgcc >=16
    - libstdcxx >=16
    - numpy >=2
    - pandas >=2.2
    - pyarrow-core

about:
  summary: Neural processes in C++, with commands and a Python module
  license: MIT
  license_file: LICENSE

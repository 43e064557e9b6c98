# shellcheck shell=bash
# Finds or fetches the tools, and configures build/. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 2
. ci/lib/packages.sh

jobs=$(nproc)
# Many tests spend their time waiting for a timeout.
# shellcheck disable=SC2034
test_jobs=$((jobs + 1))
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}

# CUDA 13 needs driver 580 and compute capability 7.5. CUDA 12.9 serves everything older.
toolkit_for_this_gpu() {
  local gpus
  gpus=$(timeout --kill-after=1 20 nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null) || gpus=
  awk -F', ' 'NF == 2 && ($1 + 0 < 580 || $2 + 0 < 7.5) { old = 1 } END { print old ? "12.9" : "13.0" }' <<<"$gpus"
}

# Exports CUDACXX, or says what to install and returns 1.
find_nvcc() {
  local fetched=$PWD/build/cuda-toolkit candidate
  for candidate in "${CUDACXX:-}" nvcc "${CUDA_PATH:-/usr/local/cuda}/bin/nvcc" "$fetched/bin/nvcc"; do
    if CUDACXX=$(command -v "$candidate"); then
      export CUDACXX
      return
    fi
  done
  unset CUDACXX
  if conda_program >/dev/null && install_nvcc "$fetched" "$(toolkit_for_this_gpu)"; then
    export CUDACXX=$fetched/bin/nvcc
    return
  fi
  say "nvcc is missing. Install the CUDA toolkit, 12.x or 13.x (the package cuda-toolkit, from" \
    "https://developer.nvidia.com/cuda-downloads), and put nvcc on PATH or name it in CUDACXX." \
    "Or install micromamba, and this script will fetch nvcc itself."
  return 1
}

# Prints the option that lets host code compile against the toolkit's headers, without nvcc.
cuda_headers_option() {
  find_nvcc || return
  local toolkit
  toolkit=$(dirname "$(realpath "$CUDACXX")")/..
  echo "-DHEADWAY_CUDA_HEADERS=$(dirname "$(find -L "$toolkit" -name cuda_runtime_api.h -print -quit)")"
}

# configure PRESET [CMAKE OPTION...]
configure() {
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake --log-level=WARNING --preset "$@"
}

configure_for_windows() {
  local headers
  install_build_packages
  install_packages g++-mingw-w64-x86-64-posix clang-22 lld-22 llvm-22 googletest
  headers=$(cuda_headers_option)
  configure mingw "$headers"
}

# CMake knows best whether the libraries are there: they need not have come from apt.
configure_installing_if_needed() {
  if have cmake && have c++ && configure "$@" >/dev/null 2>&1; then return; fi
  install_build_packages
  configure "$@" --fresh
}

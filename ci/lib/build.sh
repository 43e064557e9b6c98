# shellcheck shell=bash
# Finds or fetches the tools, and configures build/. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 2
. ci/lib/packages.sh

jobs=$(nproc)
# Many tests spend their time waiting for a timeout.
# shellcheck disable=SC2034
test_jobs=$((jobs + 1))
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}

is_jetson() { [[ -e /etc/nv_tegra_release ]]; }

# CUDA 13 needs driver 580 and compute capability 7.5. CUDA 12.9 serves everything older.
needs_cuda_12() {
  local gpus
  gpus=$(timeout --kill-after=1 20 nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null) || gpus=
  awk -F', ' 'NF == 2 && ($1 ~ /^[0-9]/ && $1 + 0 < 580 || $2 ~ /^[0-9]/ && $2 + 0 < 7.5) { old = 1 } END { exit !old }' <<<"$gpus"
}

# is_too_new NVCC
is_too_new() { [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] > 12)) && needs_cuda_12; }

# Exports CUDACXX, or says what to install and returns 1.
find_nvcc() {
  local toolkits=${CUDA_PATH:-/usr/local/cuda} fetched=$PWD/build/cuda-toolkit version=13.0 candidate
  local mismatch="cannot serve a GPU older than Turing or a driver older than 580, which this machine has"
  if CUDACXX=$(command -v "${CUDACXX:-}"); then
    export CUDACXX
    if is_too_new "$CUDACXX"; then say "$CUDACXX $mismatch. If no kernel runs, build with CUDA 12."; fi
    return
  fi
  for candidate in nvcc "$toolkits/bin/nvcc" "${toolkits%-[0-9]*}"-12*/bin/nvcc "$fetched"*/bin/nvcc; do
    CUDACXX=$(command -v "$candidate") || continue
    if ! is_too_new "$CUDACXX"; then
      export CUDACXX
      return
    fi
    say "passing over $CUDACXX, which $mismatch"
  done
  unset CUDACXX
  if is_jetson; then
    say "a Jetson needs JetPack's own nvcc, of CUDA 12 or later. Install it: apt-get install nvidia-jetpack"
    return 1
  fi
  if needs_cuda_12; then fetched+=-12 version=12.9; fi
  if conda_program >/dev/null && install_nvcc "$fetched" "$version"; then
    export CUDACXX=$fetched/bin/nvcc
    return
  fi
  if [[ $version == 12.* ]]; then
    say "CUDA 13 $mismatch. Build with CUDA 12."
  else
    say "nvcc is missing. Build with CUDA 12 or 13."
  fi
  say "Install the package cuda-toolkit from https://developer.nvidia.com/cuda-toolkit-archive, and put nvcc on PATH" \
    "or name it in CUDACXX. Or install micromamba, and this script will fetch nvcc itself."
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
  local cached warnings
  # CMake reads CUDACXX only once for a folder.
  cached=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' build/CMakeCache.txt 2>/dev/null) || cached=
  if [[ $cached != "${CUDACXX:-$cached}" ]] && is_too_new "$cached"; then set -- "$@" --fresh; fi

  if have cmake && have c++ && warnings=$(configure "$@" 2>&1 >/dev/null); then
    [[ -z $warnings ]] || printf '%s\n' "$warnings" >&2
    return
  fi
  install_build_packages
  configure "$@" --fresh
}

#include "harness/worker/scenario/needs.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/check.hpp"
#include "kernels/values.hpp"

namespace headway::needs {
namespace {

std::optional<bool> reported_mps() {
  constexpr auto mps_enabled =
      static_cast<cudaDeviceAttr>(133);  // early 12.x has neither its name nor its value
  int enabled = 0;
  if (cudaDeviceGetAttribute(&enabled, mps_enabled, 0) == cudaSuccess) return enabled != 0;
  cudaGetLastError();
  return std::nullopt;
}

/// A process reaches MPS only through the pipes in this folder.
bool mps_pipes_may_exist() {
  const std::string named = os::environment_variable("CUDA_MPS_PIPE_DIRECTORY").value_or("");
  std::error_code unreadable;
  return std::filesystem::exists(named.empty() ? "/tmp/nvidia-mps" : named, unreadable) || unreadable;
}

}  // namespace

int compiled_capability() {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernels::store.entry));
  return attributes.ptxVersion;
}

bool kernels_have_code() {
  return std::ranges::all_of(kernels::kernels_to_preload(), [](const void* kernel) {
    step("cudaFuncGetAttributes");
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    // This is how the driver refuses linked kernels when it has been told to ignore their machine code.
    const bool forced_to_ptx =
        status == cudaErrorInvalidSource && os::environment_variable("CUDA_FORCE_PTX_JIT") == "1";
    if (status != cudaErrorNoKernelImageForDevice && !forced_to_ptx) check(status, "cudaFuncGetAttributes");
    return status == cudaSuccess;
  });
}

int cuda_version() {
  int driver = 0;
  CUDA_CHECK(cudaDriverGetVersion(&driver));
  return std::min(driver, CUDART_VERSION);
}

bool on_windows() { return os::host_facts().at("os") == "windows"; }

bool mps_is_on() { return reported_mps().value_or(false); }

bool mps_may_be_on() {
  if (const auto reported = reported_mps()) return *reported;
  return !on_windows() && mps_pipes_may_exist();
}

}  // namespace headway::needs

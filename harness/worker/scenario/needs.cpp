#include "harness/worker/scenario/needs.hpp"

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/check.hpp"
#include "kernels/values.hpp"

namespace headway::needs {

int compiled_capability() {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernels::store.entry));
  return attributes.ptxVersion;
}

bool on_windows() { return os::host_facts().at("os") == "windows"; }

bool mps_is_on() {
  constexpr auto mps_enabled =
      static_cast<cudaDeviceAttr>(133);  // early 12.x has neither its name nor its value
  int enabled = 0;
  if (cudaDeviceGetAttribute(&enabled, mps_enabled, 0) != cudaSuccess) cudaGetLastError();
  return enabled != 0;
}

}  // namespace headway::needs

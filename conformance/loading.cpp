// Lazy loading of kernels.

#include "harness/worker/scenario/driver.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

void expect_loading_mode(CUmoduleLoadingMode expected) {
  CUmoduleLoadingMode mode{};
  DRIVER_CHECK(cuModuleGetLoadingMode, &mode);
  EXPECT_EQ(mode, expected);
}

constexpr Need default_loading{"CUDA 12.3, and CUDA_MODULE_LOADING unset", [] {
                                 return needs::cuda_version() >= 12030 &&
                                        !os::environment_variable("CUDA_MODULE_LOADING");
                               }};

GUARANTEE(loading, lazy_by_default, "Loading is lazy unless the environment says otherwise.",
          {.clauses = {"LAZY-1"}, .needs = {default_loading}}) {
  expect_loading_mode(CU_MODULE_LAZY_LOADING);
}

GUARANTEE(loading, eager_on_request, "CUDA_MODULE_LOADING=EAGER turns lazy loading off.",
          {.clauses = {"LAZY-1"}, .environment = {{"CUDA_MODULE_LOADING", "EAGER"}}}) {
  expect_loading_mode(CU_MODULE_EAGER_LOADING);
}

// A hazard, since only a call that does not block can show that the kernel was loaded.
HAZARD(loading, attributes_load_kernel,
       "After cudaFuncGetAttributes, a kernel's first launch does not wait for a running one.",
       {.clauses = {"IMPL-1", "LAZY-2"},
        .remedy = "hidden_wait.calls_after_release",
        .advice = "Launch each kernel once before any kernel starts to wait."}) {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernels::cold_store.entry));
  const Stream stream;
  const Gate gate(stream);
  const Flag ran;
  must_return("the first launch", [&] { stream.launch(kernels::cold_store, ran, 1U); });
  gate.open();
  EXPECT_TRUE(Marker(stream, ran).arrives());
}

}  // namespace
}  // namespace headway

#include "harness/shim/tracer/linux/subscription.hpp"

#include <vector>

#include "harness/shim/tracer/linux/calls.hpp"
#include "harness/shim/tracer/linux/library.hpp"
#include "harness/shim/tracer/linux/process.hpp"

namespace headway::tracer {
namespace {

std::vector<std::string> cupti_candidates() {
  if (const std::string chosen = variable_or_empty("HEADWAY_CUPTI"); !chosen.empty()) return {chosen};

  const std::vector<std::string> names = {"libcupti.so.13", "libcupti.so.12", "libcupti.so"};
  std::vector<std::string> candidates;
  // A framework that brings its own copy must share it: two in one process would fight over the driver.
  for (const std::string& name : names) {
    if (dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) candidates.push_back(name);
  }
  std::vector<std::string> folders = {"", HEADWAY_CUPTI_FOLDER "/"};
  for (const std::string& toolkit : {variable_or_empty("CUDA_HOME"), std::string("/usr/local/cuda")}) {
    if (!toolkit.empty())
      folders.insert(folders.end(), {toolkit + "/lib64/", toolkit + "/extras/CUPTI/lib64/"});
  }
  for (const std::string& folder : folders) {
    for (const std::string& name : names) candidates.push_back(folder + name);
  }
  return candidates;
}

Subscription subscribe_through(void* cupti, const std::string& path, CUpti_CallbackFunc callback) {
  const decltype(&cuptiSubscribe) join = Symbol(cupti, "cuptiSubscribe");
  const decltype(&cuptiEnableDomain) enable_domain = Symbol(cupti, "cuptiEnableDomain");
  const decltype(&cuptiEnableCallback) enable = Symbol(cupti, "cuptiEnableCallback");
  const decltype(&cuptiGetResultString) explain = Symbol(cupti, "cuptiGetResultString");
  if (join == nullptr || enable_domain == nullptr || enable == nullptr || explain == nullptr)
    return {Tracing::cupti_missing, path + " is not CUPTI"};

  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult result = join(&subscriber, callback, nullptr);
  if (result == CUPTI_SUCCESS) result = enable_domain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  if (result != CUPTI_SUCCESS) {
    const char* name = nullptr;
    explain(result, &name);
    const bool taken = result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    return {taken ? Tracing::cupti_taken : Tracing::cupti_failed,
            path + ": " + (name == nullptr ? "an unknown error" : name)};
  }
  // An older CUPTI refuses the calls that it does not know, which does no harm.
  for (const auto call : lookup_calls()) enable(0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
  for (const auto call : opening_runtime_calls()) enable(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, call);
  return {};
}

}  // namespace

Subscription subscribe(CUpti_CallbackFunc callback) {
  Subscription best{Tracing::cupti_missing};
  for (const std::string& path : cupti_candidates()) {
    void* cupti = dlopen(path.c_str(), RTLD_LAZY);
    if (cupti == nullptr) {
      if (best.problem.empty()) best.problem = dlerror();  // NOLINT(concurrency-mt-unsafe): it is per thread
      continue;
    }
    // One that is too new for the driver fails, and an older one may follow.
    best = subscribe_through(cupti, path, callback);
    if (best.tracing == Tracing::on || best.tracing == Tracing::cupti_taken) break;
  }
  return best;
}

}  // namespace headway::tracer

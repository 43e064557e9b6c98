#include "harness/worker/probe/nvml.hpp"

#include <array>
#include <vector>

#include "harness/base/os/os.hpp"

namespace headway {
namespace {

constexpr int nvml_success = 0;
constexpr int nvml_not_supported = 3;

/// Empty where the library or the function is missing.
template <class Returned = int, class... Arguments>
std::optional<Returned> call_nvml(const char* name, Arguments... arguments) {
  void* symbol = os::driver_symbol(os::DriverLibrary::nvml, name);
  if (symbol == nullptr) return std::nullopt;
  return reinterpret_cast<Returned (*)(Arguments...)>(symbol)(arguments...);
}

std::optional<std::string> pick(const std::vector<std::string>& names, unsigned index) {
  return index < names.size() ? std::optional(names[index]) : std::nullopt;
}

}  // namespace

Nvml::Nvml() {
  const auto status = call_nvml("nvmlInit_v2");
  started_ = status == nvml_success;
  if (status && !started_) failure_ = call_nvml<const char*>("nvmlErrorString", *status).value_or("error");
}

Nvml::~Nvml() {
  if (started_) call_nvml("nvmlShutdown");
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 80> version{};
  if (!started_ ||
      call_nvml("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()}) != nvml_success)
    return std::nullopt;
  return version.data();
}

std::optional<unsigned> Nvml::device_count() const {
  unsigned count = 0;
  if (!started_ || call_nvml("nvmlDeviceGetCount_v2", &count) != nvml_success) return std::nullopt;
  return count;
}

void Nvml::select(const std::string& pci_bus_id) {
  if (!started_ ||
      call_nvml("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_) != nvml_success)
    device_ = nullptr;
}

// Not nvmlDeviceGetDisplayMode: it reports a monitor as attached on servers that have none.
std::optional<bool> Nvml::display_active() const {
  unsigned active = 0;
  if (device_ == nullptr || call_nvml("nvmlDeviceGetDisplayActive", device_, &active) != nvml_success)
    return std::nullopt;
  return active != 0;
}

std::optional<bool> Nvml::mig() const {
  if (device_ == nullptr) return std::nullopt;
  unsigned current = 0;
  unsigned pending = 0;
  const auto status = call_nvml("nvmlDeviceGetMigMode", device_, &current, &pending);
  if (status == nvml_not_supported) return false;  // the GPU has no such mode
  return status == nvml_success ? std::optional(current != 0) : std::nullopt;
}

std::optional<std::string> Nvml::driver_model() const {
  if (device_ == nullptr) return std::nullopt;
  unsigned current = 0;
  unsigned pending = 0;
  // Only the newer function knows MCDM, and only newer drivers have it.
  for (const char* function : {"nvmlDeviceGetDriverModel_v2", "nvmlDeviceGetDriverModel"}) {
    if (call_nvml(function, device_, &current, &pending) == nvml_success)
      return pick({"wddm", "tcc", "mcdm"}, current);
  }
  return std::nullopt;
}

std::optional<std::string> Nvml::virtualization() const {
  unsigned mode = 0;
  if (device_ == nullptr || call_nvml("nvmlDeviceGetVirtualizationMode", device_, &mode) != nvml_success)
    return std::nullopt;
  return pick({"none", "passthrough", "vgpu", "vgpu_host", "vsga_host"}, mode);
}

}  // namespace headway

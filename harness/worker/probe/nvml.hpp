#pragma once

#include <optional>
#include <string>

namespace headway {

/// The few NVML queries of a fingerprint. The library is loaded at run time, and toolkits may lack its
/// header. Each answer is empty where NVML cannot give it.
class Nvml {
 public:
  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  /// Why an installed NVML did not start.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] std::optional<unsigned> device_count() const;

  /// Picks the GPU that the queries below are about. NVML's indices are not CUDA's.
  void select(const std::string& pci_bus_id);
  [[nodiscard]] std::optional<bool> display_active() const;
  [[nodiscard]] std::optional<bool> mig() const;
  [[nodiscard]] std::optional<std::string> driver_model() const;
  [[nodiscard]] std::optional<std::string> virtualization() const;

 private:
  bool started_ = false;
  std::string failure_;
  void* device_ = nullptr;
};

}  // namespace headway

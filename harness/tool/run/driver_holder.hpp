#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/tool/run/companion.hpp"
#include "harness/tool/run/device.hpp"

namespace headway {

/// Keeps the driver initialized with `probe --hold`, since each scenario's process then starts sooner.
/// A holder that fails costs only time: it throws nothing, and is not tried again before a release.
class DriverHolder {
 public:
  DriverHolder() = default;
  DriverHolder(const DriverHolder&) = delete;
  DriverHolder& operator=(const DriverHolder&) = delete;
  virtual ~DriverHolder() = default;

  /// Does nothing if it holds already.
  virtual void hold() = 0;
  /// Returns once the driver is let go.
  virtual void release() = 0;
};

/// Holds for no longer than this object lives.
class AttachedHolder : public DriverHolder {
 public:
  AttachedHolder(const std::filesystem::path& probe, const Device& device);

  void hold() override;
  void release() override;

 private:
  Command command_;
  bool tried_ = false;
  std::optional<Companion> probe_;
};

/// A file that says which ctest run wants the driver held. The steps and the holder share nothing else.
struct Lease {
  std::filesystem::path path;
  std::string token;

  [[nodiscard]] bool stands() const;
};

/// Holds across the steps of a ctest run, by a second `headway` that calls `hold_while_leased`.
class DetachedHolder : public DriverHolder {
 public:
  /// `arguments` are those of that `headway`.
  DetachedHolder(Lease lease, std::vector<std::string> arguments);

  void hold() override;
  void release() override;

 private:
  Lease lease_;
  std::vector<std::string> arguments_;
};

/// Returns once the lease is withdrawn, or the process with the identity `owner` has ended.
void hold_while_leased(DriverHolder& holder, const Lease& lease, const std::string& owner);

}  // namespace headway

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "harness/tool/expectations/platforms.hpp"
#include "harness/tool/record/platform_text.hpp"

namespace headway {

/// How one measurement enters the platform files: in place of an entry, or as a new one.
struct Amendment {
  const Entry* replaced = nullptr;
  Spelling when;                    ///< Of the new entry.
  const Entry* narrowed = nullptr;  ///< Cedes part of its driver range to the new entry.
  std::string narrowed_range;
};

/// Whether a new entry names the GPU's architecture even where no other entry or run calls for that.
enum class Reach : std::uint8_t { platform, architecture };

struct Setting {
  const Platforms& platforms;
  const std::map<std::string, PlatformText>& texts;  ///< By file name.
  const Fingerprint& machine;
  std::string home;  ///< The file that takes new entries.
  Reach reach = Reach::platform;
};

/// The condition that the key is as it is on this machine.
std::string pinned_value(const Fingerprint& machine, const std::string& key);

/// The change that makes the measurement bind this machine, conflicts with no entry, and takes the least from
/// other machines. Empty if the entries leave no room for one.
std::optional<Amendment> amend(const Setting& setting, const Scenario& scenario, const Measurement& measured);

}  // namespace headway

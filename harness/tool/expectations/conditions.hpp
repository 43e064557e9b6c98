#pragma once

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "harness/model/fingerprint.hpp"
#include "harness/tool/expectations/version.hpp"

namespace headway {

/// In lower case, since case never matters in a condition.
using Choices = std::set<std::string>;

/// What one fact of a fingerprint must be.
struct Condition {
  std::string key;
  std::variant<Choices, VersionRange> allowed;

  bool operator==(const Condition&) const = default;
};

/// All must hold. A key appears twice where both [match] and `when` name it.
using Conditions = std::vector<Condition>;

/// The form in which a value is compared. Its case does not count, nor the order of the libraries in a list.
std::string as_choice(std::string_view key, std::string_view value);

bool hold(const Conditions& conditions, const Fingerprint& machine);

/// Whether some machine could meet both sets.
bool can_both_hold(const Conditions& one, const Conditions& other);

/// Whether every condition of `part` is among those of `whole`.
bool includes(const Conditions& whole, const Conditions& part);

}  // namespace headway

#include "harness/worker/inject/declare.hpp"

#include <algorithm>

namespace headway::inject {
namespace {

std::vector<Declared>& registry() {
  static std::vector<Declared> all;
  return all;
}

}  // namespace

bool declare(InjectionKind kind, Variant variant, std::string name, std::string description,
             Injection details, std::function<void()> install) {
  details.kind = kind;
  details.variant = variant;
  details.name = std::move(name);
  details.description = std::move(description);
  const auto rank = [](const Declared& one) { return std::tie(one.injection.kind, one.injection.name); };
  Declared added{std::move(details), std::move(install)};
  const auto place = std::ranges::upper_bound(registry(), rank(added), {}, rank);
  registry().insert(place, std::move(added));
  return true;
}

const std::vector<Declared>& declared() { return registry(); }

}  // namespace headway::inject

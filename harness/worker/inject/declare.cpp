#include "harness/worker/inject/declare.hpp"

#include <algorithm>

namespace headway::inject {
namespace {

std::vector<Declared>& registry() {
  static std::vector<Declared> all;
  return all;
}

}  // namespace

bool declare(InjectionKind kind, Variant variant, const char* name, const char* description,
             Injection details, void (*install)()) {
  details.kind = kind;
  details.variant = variant;
  details.name = name;
  details.description = description;
  const auto rank = [](const Declared& one) { return std::tie(one.injection.kind, one.injection.name); };
  Declared added{std::move(details), install};
  const auto place = std::ranges::upper_bound(registry(), rank(added), {}, rank);
  registry().insert(place, std::move(added));
  return true;
}

const std::vector<Declared>& declared() { return registry(); }

}  // namespace headway::inject

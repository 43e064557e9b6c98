#pragma once

#include <functional>
#include <vector>

#include "harness/model/injection.hpp"

namespace headway::inject {

struct Declared {
  Injection injection;
  std::function<void()> install;  ///< Runs ahead of the worker's main. Empty where nothing is interposed.
};

bool declare(InjectionKind kind, Variant variant, std::string name, std::string description,
             Injection details, std::function<void()> install);

const std::vector<Declared>& declared();

}  // namespace headway::inject

#define HEADWAY_INJECTION(kind, variant, name, description, install, ...)                            \
  [[maybe_unused]] static const bool injection_##name##_declared =                                   \
      ::headway::inject::declare(::headway::InjectionKind::kind, ::headway::Variant::variant, #name, \
                                 description, ::headway::Injection __VA_ARGS__, install)

#define HEADWAY_INTERPOSED(kind, name, description, ...)                             \
  static void install_##name();                                                      \
  HEADWAY_INJECTION(kind, injected, name, description, install_##name, __VA_ARGS__); \
  static void install_##name()

/// A driver that keeps every promise, and helps no further. The body installs it.
#define LEGAL_DRIVER(name, description, ...) HEADWAY_INTERPOSED(legal, name, description, __VA_ARGS__)

/// A driver that breaks the clauses named. It may corrupt values, never addresses or lifetimes.
#define DEFECT(name, description, ...) HEADWAY_INTERPOSED(defect, name, description, __VA_ARGS__)

/// The real driver, with variables set or beside a second process.
#define CONDITION(name, description, ...) \
  HEADWAY_INJECTION(legal, plain, name, description, nullptr, __VA_ARGS__)

/// An order that the files in controls/ take out of the kernels.
#define CONTROL(name, description, ...) \
  HEADWAY_INJECTION(control, unordered, name, description, nullptr, __VA_ARGS__)

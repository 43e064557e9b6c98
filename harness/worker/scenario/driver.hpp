#pragma once

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/check.hpp"

namespace headway {

template <class Function>
Function* driver_function(const char* name) {
  void* symbol = os::driver_symbol(os::DriverLibrary::cuda, name);
  if (symbol == nullptr) conclude(Outcome::skip, std::string("needs a driver that has ") + name);
  return reinterpret_cast<Function*>(symbol);
}

}  // namespace headway

#define HEADWAY_QUOTE(name) #name
/// The versioned symbol that cuda.h maps a function to.
#define HEADWAY_SYMBOL(function) HEADWAY_QUOTE(function)

/// Calls the driver API without linking to it, so that a worker starts on a machine with no driver. The name
/// is expanded first, since cuda.h maps many to a versioned symbol.
#define DRIVER_CHECK(function, ...)                                                                       \
  (::headway::step(#function),                                                                            \
   ::headway::check(::headway::driver_function<decltype(function)>(HEADWAY_QUOTE(function))(__VA_ARGS__), \
                    #function))

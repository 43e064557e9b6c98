#pragma once

#include <dlfcn.h>

namespace headway::tracer {

/// Converts to a pointer to any function: null where the library or the symbol is missing.
class Symbol {
 public:
  Symbol(void* library, const char* name) : address_(library == nullptr ? nullptr : dlsym(library, name)) {}

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address_);
  }

 private:
  void* address_;
};

}  // namespace headway::tracer

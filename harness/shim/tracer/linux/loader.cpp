#include "harness/shim/tracer/linux/loader.hpp"

#include <dlfcn.h>

#include <atomic>
#include <initializer_list>

// The linker defines both.
extern "C" [[gnu::visibility("hidden")]] const char start_of_tracer asm("__ehdr_start");
extern "C" [[gnu::visibility("hidden")]] const char end_of_tracers_code asm("__etext");

// A sanitizer's runtime calls dlsym before any constructor has run, so nothing here may need one.
namespace headway::tracer {
namespace {

FindSymbol own_dlsym_of_libc() {
  static constinit std::atomic<void*> found = nullptr;
  // The last two are its first versions on x86-64 and on Arm.
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
    if (found == nullptr) found = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return reinterpret_cast<FindSymbol>(found.load());
}

}  // namespace

FindSymbol next_dlsym() {
  static constinit std::atomic<void*> found = nullptr;
  if (found == nullptr) found = own_dlsym_of_libc()(RTLD_NEXT, "dlsym");
  return reinterpret_cast<FindSymbol>(found.load());
}

void* driver_function(const char* symbol) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver == nullptr ? nullptr : own_dlsym_of_libc()(driver, symbol);
}

void* next_definition(const char* symbol) {
  // A Python extension's driver is in no scope but that extension's.
  void* found = own_dlsym_of_libc()(RTLD_NEXT, symbol);
  return found != nullptr ? found : driver_function(symbol);
}

bool is_in_tracer(const void* address) {
  return address >= &start_of_tracer && address < &end_of_tracers_code;
}

}  // namespace headway::tracer

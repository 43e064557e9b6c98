#pragma once

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>

// Facts about the traced process. harness/base/os has these too, but must not be linked into other people's
// programs.
namespace headway::tracer {

inline std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): as the driver does
  return value == nullptr ? "" : value;
}

inline std::string own_executable() {
  std::string path(PATH_MAX, '\0');
  path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
  return path;
}

}  // namespace headway::tracer

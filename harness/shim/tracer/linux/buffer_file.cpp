#include "harness/shim/tracer/linux/buffer_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace headway::tracer {

TraceBuffer* map_new_buffer(const char* folder) {
  std::string path = std::string(folder) + "/" + std::to_string(getpid()) + ".XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return nullptr;

  // Tracing must not kill the program: a file over the limit raises SIGXFSZ, and a sparse one on a full disk
  // SIGBUS. A file left empty tells `headway` what happened.
  rlimit limit{};
  const bool reserved = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= sizeof(TraceBuffer) &&
                        posix_fallocate(file, 0, sizeof(TraceBuffer)) == 0;
  void* mapping =
      reserved ? mmap(nullptr, sizeof(TraceBuffer), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return mapping == MAP_FAILED ? nullptr : static_cast<TraceBuffer*>(mapping);
}

}  // namespace headway::tracer

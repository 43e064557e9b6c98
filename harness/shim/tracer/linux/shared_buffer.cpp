#include "harness/shim/tracer/linux/shared_buffer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "harness/base/os/linux/inbox_socket.hpp"
#include "harness/shim/tracer/linux/process.hpp"

namespace headway::tracer {

TraceBuffer* share_new_buffer() {
  const os::Descriptor line = os::inbox::new_socket();
  if (!os::inbox::at_address(connect, line, variable_or_empty(inbox_variable))) return nullptr;
  const auto watcher = os::inbox::own_peer(line);
  if (!watcher) return nullptr;
  // Where only ancestors may attach to a process, this admits the debugger that `headway` starts.
  prctl(PR_SET_PTRACER, *watcher);

  // Growing past the limit would kill the program. A line that closes unused tells `headway` what happened.
  const os::Descriptor file(memfd_create("headway-trace", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof(TraceBuffer) ||
      ftruncate(file.get(), sizeof(TraceBuffer)) != 0 || fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0)
    return nullptr;
  void* memory = mmap(nullptr, sizeof(TraceBuffer), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  os::inbox::Envelope envelope;
  envelope.enclose(file);
  sendmsg(line.get(), &envelope.message, MSG_NOSIGNAL);
  return static_cast<TraceBuffer*>(memory);
}

}  // namespace headway::tracer

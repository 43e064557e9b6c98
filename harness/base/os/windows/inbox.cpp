// Only the tracer sends to an inbox, and that needs Linux. This one has no address, and stays empty.

#include "harness/base/os/inbox.hpp"

namespace headway::os {

struct MemoryInbox::State {};

MemoryInbox::MemoryInbox(std::size_t /*bytes_each*/) {}

MemoryInbox::~MemoryInbox() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Linux's needs the state
std::vector<MemoryInbox::Delivery> MemoryInbox::collect() { return {}; }

}  // namespace headway::os

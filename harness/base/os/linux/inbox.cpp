#include "harness/base/os/inbox.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <random>

#include "harness/base/os/linux/inbox_socket.hpp"

namespace headway::os {
namespace {

/// Memory that could shrink would raise SIGBUS here.
std::shared_ptr<void> map_sealed(const Descriptor& file, std::size_t bytes) {
  const int seals = fcntl(file.get(), F_GET_SEALS);
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || !std::cmp_equal(lseek(file.get(), 0, SEEK_END), bytes))
    return nullptr;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace

struct MemoryInbox::State {
  /// Returns false if the caller has yet to send.
  bool take(const Descriptor& caller, std::vector<Delivery>& into) const {
    const auto process = inbox::own_peer(caller);
    if (!process) return true;
    inbox::Envelope envelope;
    const ssize_t size = recvmsg(caller.get(), &envelope.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0 && errno == EAGAIN) return false;
    into.push_back({static_cast<std::uint32_t>(*process),
                    size > 0 ? map_sealed(envelope.enclosed(), bytes_each) : nullptr});
    return true;
  }

  std::size_t bytes_each;
  Descriptor listener = inbox::new_socket();
  std::vector<Descriptor> callers;
};

MemoryInbox::MemoryInbox(std::size_t bytes_each) : state_(new State{bytes_each}) {
  const std::string name = fmt::format("headway-{}-{:x}", getpid(), std::random_device()());
  if (inbox::at_address(bind, state_->listener, name) && listen(state_->listener.get(), SOMAXCONN) == 0)
    address_ = name;
}

MemoryInbox::~MemoryInbox() = default;

std::vector<MemoryInbox::Delivery> MemoryInbox::collect() {
  std::vector<Delivery> deliveries;
  std::erase_if(state_->callers, [&](const Descriptor& caller) { return state_->take(caller, deliveries); });
  while (Descriptor caller{accept4(state_->listener.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    if (!state_->take(caller, deliveries)) state_->callers.push_back(std::move(caller));
  }
  return deliveries;
}

}  // namespace headway::os

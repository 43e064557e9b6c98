#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>
#include <optional>
#include <string_view>

#include "harness/base/os/linux/descriptor.hpp"

// What both ends of a MemoryInbox do. It is all inline, since a sender may be a library in a user's program.
namespace headway::os::inbox {

inline Descriptor new_socket() {
  return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

/// `join` is bind or connect.
inline bool at_address(decltype(&connect) join, const Descriptor& socket, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return join(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

/// Empty if it is another user's, since anybody can use an abstract socket.
inline std::optional<pid_t> own_peer(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  const bool known = getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
  return known && peer.uid == geteuid() ? std::optional(peer.pid) : std::nullopt;
}

/// A message of one byte, with room for one descriptor.
struct Envelope {
  Envelope() = default;
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;
  ~Envelope() = default;

  void enclose(const Descriptor& file) {
    const cmsghdr header{.cmsg_len = CMSG_LEN(sizeof(int)),
                         .cmsg_level = SOL_SOCKET,
                         .cmsg_type = SCM_RIGHTS};
    const int number = file.get();
    std::memcpy(control.data(), &header, sizeof header);
    std::memcpy(&control[CMSG_LEN(0)], &number, sizeof number);
  }

  [[nodiscard]] Descriptor enclosed() const {
    int number = -1;
    if (message.msg_controllen >= CMSG_LEN(sizeof number))
      std::memcpy(&number, &control[CMSG_LEN(0)], sizeof number);
    return Descriptor(number);
  }

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = sizeof control};
};

}  // namespace headway::os::inbox

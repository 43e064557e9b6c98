#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace headway::os {

/// Takes in memory that this user's other processes share with this one. It uses no file, so nothing is left
/// behind however any of them ends. On Linux a sender connects to the abstract socket `address`, and sends
/// a sealed memfd.
class MemoryInbox {
 public:
  struct Delivery {
    std::uint32_t process = 0;
    std::shared_ptr<void> memory;  ///< Null if the sender had none of the right size.
  };

  explicit MemoryInbox(std::size_t bytes_each);
  MemoryInbox(const MemoryInbox&) = delete;
  MemoryInbox& operator=(const MemoryInbox&) = delete;
  ~MemoryInbox();

  /// Empty where there can be no inbox.
  [[nodiscard]] const std::string& address() const { return address_; }
  /// What has come since the last call. It never blocks.
  std::vector<Delivery> collect();

 private:
  struct State;
  std::string address_;
  std::unique_ptr<State> state_;
};

}  // namespace headway::os

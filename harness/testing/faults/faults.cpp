#include "harness/testing/faults/faults.hpp"

#include <thread>

#include "harness/base/os/os.hpp"

namespace headway {

std::vector<std::string> survivors(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".lock" && !os::FileLock(entry.path()).try_lock()) {
      names.push_back(to_text(entry.path().stem()));
    }
  }
  return names;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = from_now(wedged);
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

std::string binary_junk() {
  std::string junk;
  for (int byte = 255; byte >= 0; --byte) junk += static_cast<char>(byte);
  return junk;
}

}  // namespace headway

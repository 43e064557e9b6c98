#include "harness/tool/run/driver_holder.hpp"

#include <fstream>
#include <thread>
#include <utility>

#include "harness/base/os/detached.hpp"
#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"

namespace headway {
namespace {

/// The probe beats even while the driver starts, so this need not allow for a slow driver.
constexpr Seconds longest_holder_silence{2};

struct LeaseTerms {
  std::string token;
  std::uint32_t holder = 0;
};

LeaseTerms read_lease(const std::filesystem::path& path) {
  LeaseTerms terms;
  std::ifstream file(path);
  std::getline(file, terms.token) >> terms.holder;
  return terms;
}

}  // namespace

AttachedHolder::AttachedHolder(const std::filesystem::path& probe, const Device& device)
    : command_{probe, {"--hold"}, device.environment} {}

void AttachedHolder::hold() try {
  if (!std::exchange(tried_, true)) probe_.emplace(command_, longest_holder_silence);
} catch (const InputError&) {
  return;
}

void AttachedHolder::release() {
  probe_.reset();
  tried_ = false;
}

bool Lease::stands() const { return !token.empty() && read_lease(path).token == token; }

DetachedHolder::DetachedHolder(Lease lease, std::vector<std::string> arguments)
    : lease_(std::move(lease)), arguments_(std::move(arguments)) {}

void DetachedHolder::hold() try {
  if (lease_.stands()) return;
  std::ofstream file(lease_.path);
  if (!(file << lease_.token << '\n' << std::flush)) return;
  file << static_cast<std::uint32_t>(os::start_detached(os::executable_path(), arguments_)) << '\n';
} catch (const InputError&) {
  return;
}

void DetachedHolder::release() {
  const LeaseTerms terms = read_lease(lease_.path);
  if (terms.token != lease_.token) return;
  std::error_code ignored;
  resize_file(lease_.path, 0, ignored);  // Windows cannot remove it while the holder reads it
  const auto deadline = from_now(longest_holder_silence + Limits{}.abandon_after);
  while (!os::has_ended(os::ProcessId{terms.holder}) && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  remove(lease_.path, ignored);
}

void hold_while_leased(DriverHolder& holder, const Lease& lease, const std::string& owner) {
  while (lease.stands() && os::is_running(owner) && !os::interrupted()) {
    holder.hold();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  holder.release();
}

}  // namespace headway

#include "harness/worker/explore/semaphores.hpp"

#include "harness/model/explore/program.hpp"
#include "harness/worker/graphics/under_test.hpp"

namespace headway::explore {

Semaphores::Semaphores() : client_(graphics::vulkan_client()) {
  while (shared_.size() < most_signals) shared_.emplace_back(*client_, graphics::SemaphoreKind::timeline);
}

void Semaphores::release_waits(std::uint64_t value) const {
  for (const graphics::SharedSemaphore& semaphore : shared_) client_->raise(semaphore.at(value));
}

}  // namespace headway::explore

#pragma once

#include "harness/tool/diagnose/wait_graph.hpp"

namespace headway::diagnosis {

/// The head of a chain of waits, or a cycle, in words.
struct HeadReport {
  std::string headline;
  std::vector<std::string> details;
  Motion motion = Motion::unseen;
  bool cycle = false;
  std::vector<std::uint32_t> waiting_threads;
  std::size_t waiting_work = 0;
};

HeadReport report_head(const Situation& situation, const Head& head);

/// The kernel at the head, if it is known to be one: by the debugger's name for it, or else by the driver's.
std::string kernel_at(const Process& process, const Head& head);

}  // namespace headway::diagnosis

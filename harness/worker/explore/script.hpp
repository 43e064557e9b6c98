#pragma once

#include "harness/worker/explore/plan.hpp"

// A plan as a flat list of forms with their operands. The executor runs this, and a reproducer prints it.
namespace headway::explore {

/// A semaphore's value may only rise. Each program skips one, so that a signal can pass the awaited value.
inline constexpr std::uint64_t signal_step = 2;

struct Instruction {
  Form form;
  std::uint8_t thread = 0;
  std::uint8_t stream = 0;
  std::uint8_t event = 0;
  std::uint8_t executable = 0;
  std::uint16_t graph = 0;  ///< Each update of an executable has a graph of its own.
  std::uint8_t node = 0;
  std::uint8_t parents = 0;
  std::uint8_t semaphore = 0;
  PieceId piece = no_piece;  ///< Whose mark it sets, or waits for.
  std::uint16_t count = 0;
  std::uint16_t step = 0;  ///< From 1, on the instruction that is a step's own. Zero on any other.
};

struct Script {
  explicit Script(const Plan& plan);

  /// The program's own, and then those that capture its graphs.
  std::vector<Form> streams;
  std::vector<Form> events;
  std::size_t graphs = 0;

  std::vector<Instruction> setup;  ///< Builds the graphs, which is too slow to do behind a hold.
  std::vector<Instruction> steps;
  std::vector<Instruction> drain;  ///< Waits for all work.
  std::vector<Instruction> cleanup;
};

}  // namespace headway::explore

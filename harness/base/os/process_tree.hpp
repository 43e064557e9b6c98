#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <memory>
#include <optional>

#include "harness/base/os/command.hpp"

namespace headway::os {

using Pipe = boost::asio::readable_pipe;

/// A child and all that it starts. Unless their lifetime is their own, none of them outlives the child,
/// this object or this process, however that ends. The state advances as the io_context runs, and no member
/// ever blocks.
class ProcessTree {
 public:
  /// `out` and `err` are opened here, and may be one pipe. They stay empty unless the streams are captured.
  /// Throws InputError if the command cannot be started.
  ProcessTree(boost::asio::io_context& io, const Command& command, Pipe& out, Pipe& err);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  ~ProcessTree();

  void kill();

  /// Set once the child itself has ended.
  [[nodiscard]] std::optional<Exit> exit() const;
  /// True once every process of the tree has ended.
  [[nodiscard]] bool gone() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace headway::os

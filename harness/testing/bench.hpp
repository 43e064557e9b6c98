#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "harness/base/os/command.hpp"
#include "harness/testing/samples.hpp"
#include "harness/testing/scratch_folder.hpp"
#include "harness/testing/scratch_gpu.hpp"

namespace headway {

using Words = std::vector<std::string>;

struct Reply {
  std::int64_t status = -1;  ///< -1 if it had to be killed.
  std::string out;
  std::string errors;
};

/// Whether it ended with `status` and printed each of `phrases`, on either stream.
testing::AssertionResult ended(const Reply& reply, int status, const Words& phrases = {});

/// The real `headway`, the fake suite, and a fake machine with a healthy GPU that no other test uses.
class Bench : public testing::Test {
 protected:
  Bench();

  void set_machine(GpuState state, const Facts& facts = {}) const;
  /// Adds the GPUs 0 and 1, whose files are in gpu0/ and gpu1/. Any other device is absent.
  void set_two_gpus(const Facts& second = {});
  /// Replaces the suite's platform files with one of these entries. The first is on line 3.
  void set_entries(const std::string& entries);
  /// Leaves the suite only the scenarios that match these globs, which spaces part, and no entries.
  void set_catalog(const std::string& globs);
  /// Runs the scenario, and cites that run for `outcome`.
  void set_measured(const std::string& scenario, const std::string& outcome);

  [[nodiscard]] Reply call(const std::string& program, Words arguments) const;
  [[nodiscard]] Reply headway(Words arguments) const;

  [[nodiscard]] headway::Run results() const;
  /// "area.name outcome verdict" for each result.
  [[nodiscard]] Words verdicts() const;
  /// The probe's questions and the scenarios started, in order, joined by spaces.
  [[nodiscard]] std::string journal() const;

  ScratchFolder folder;
  ScratchGpu gpu;
  ScratchGpu second_gpu;
  Environment environment;
};

}  // namespace headway

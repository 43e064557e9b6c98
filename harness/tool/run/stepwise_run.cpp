#include "harness/tool/run/stepwise_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"

namespace headway {
namespace {

SessionSettings with_holder(SessionSettings settings, std::shared_ptr<DriverHolder> holder) {
  settings.holder = std::move(holder);
  return settings;
}

}  // namespace

StepwiseRun::Part::Part(const StepwiseRun& run, const std::filesystem::path& path)
    : folder(path, RunFolder::Sharing::in_turns),
      holder(run.holder_between_steps(path)),
      session(run.suite_, run.platforms_, folder, with_holder(run.settings_.session, holder)) {}

bool StepwiseRun::Part::join(const std::string& token) {
  const auto machine = folder.shared(token);
  if (machine) session.join(*machine);
  return machine.has_value();
}

StepwiseRun::StepwiseRun(const Suite& suite, const Platforms& platforms, StepSettings settings)
    : suite_(suite), platforms_(platforms), settings_(std::move(settings)) {
  whole_.emplace(*this, settings_.folder);
}

std::shared_ptr<DriverHolder> StepwiseRun::holder_between_steps(const std::filesystem::path& folder) const {
  std::vector<std::string> arguments{"ctest",   "hold",
                                     "--token", settings_.token,
                                     "--out",   to_text(absolute(folder)),
                                     "--owner", os::parent_identity(),
                                     "--probe", to_text(suite_.probe)};
  if (const std::string& device = settings_.session.device.name; !device.empty())
    arguments.insert(arguments.end(), {"--device", device});
  return std::make_shared<DetachedHolder>(Lease{RunFolder::lease_path(folder), settings_.token}, arguments);
}

bool StepwiseRun::begin(const RunOptions& options, Shard shard) {
  if (whole_->join(settings_.token)) return false;
  whole_->session.begin(suite_.catalog.scenarios(), options, shard);
  whole_->folder.share(settings_.token, machine());
  // Each part holds its own GPU's driver, from its first step.
  if (machine().state == GpuState::ready && !settings_.allocated) whole_->holder->hold();
  return true;
}

void StepwiseRun::join() {
  if (whole_->join(settings_.token)) return;
  whole_->holder->release();
  whole_.reset();
  throw InputError(to_text(settings_.folder) +
                   ": this ctest run cannot go on: headway.begin did not run, an earlier test could not use "
                   "its GPU or could not store its result, or another run has taken the folder");
}

void StepwiseRun::rejoin() {
  whole_.emplace(*this, settings_.folder);
  join();
}

void StepwiseRun::attempt_in_part(const Run& whole, const Scenario& scenario) const {
  const std::string& device = settings_.session.device.name;
  Part part(*this, RunFolder::part_path(settings_.folder, device));
  if (!part.join(settings_.token)) {
    part.session.begin({}, whole.options);
    part.folder.share(settings_.token, part.session.machine());
  }
  const Machine& own = part.session.machine();
  if (const auto unlike = differences(own.fingerprint, whole.platform); !unlike.empty()) {
    throw InputError(
        fmt::format("device {} is unlike the GPU that this run began on: {}. A run describes one platform: "
                    "list only like GPUs in the resource spec file, and run the others with HEADWAY_DEVICE",
                    device, own.problem.empty() ? headway::join(unlike, "; ") : own.problem));
  }
  part.session.attempt(scenario);
}

const Result& StepwiseRun::attempt(const Scenario& scenario) {
  try {
    if (settings_.allocated) {
      const Run so_far = run();
      whole_.reset();
      attempt_in_part(so_far, scenario);
      rejoin();
      whole_->session.gather_parts();
    } else {
      whole_->session.attempt(scenario);
    }
  } catch (...) {
    if (!whole_) {
      rejoin();
      whole_->session.gather_parts();
    }
    whole_->folder.end_sharing();  // or each later step would wait and fail likewise
    throw;
  }
  return *run().find(scenario.name);
}

void StepwiseRun::end() {
  whole_->holder->release();
  for (const std::filesystem::path& path : folder().parts()) {
    Part part(*this, path);
    part.holder->release();
    std::ignore = part.join(settings_.token);  // which counts the attempt of a step that was killed
  }
  whole_->session.gather_parts();
  whole_->session.narrow_to(folder().selected(settings_.token));
  whole_->session.finish();
  folder().remove_parts();
}

}  // namespace headway

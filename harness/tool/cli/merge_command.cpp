#include <fmt/format.h>

#include "harness/base/support/json.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/report/terminal.hpp"

namespace headway::cli {

ExitStatus merge(const Options& options) {
  const std::filesystem::path out = to_path(options.out);
  std::vector<Run> shards;
  for (const std::string& path : options.results) {
    Run shard = load_run(to_path(path));
    if (is_same_file(out, to_path(path))) throw InputError(path + ": --out would overwrite this shard");
    for (std::size_t index = 0; index < shards.size(); ++index) {
      if (const auto reason = reason_not_to_merge(shard, shards[index]))
        throw InputError(
            fmt::format("{}: cannot be merged with {}: {}", path, options.results[index], *reason));
    }
    shards.push_back(std::move(shard));
  }
  const Run whole = merge_shards(std::move(shards)).front();
  write_output(out, to_json_document(whole));
  if (out.filename() == "results.json") {
    for (const auto& [report, text] : RunFolder::reports_in(out.parent_path()))
      complain(to_text(report) + " is of an earlier run; `headway report` makes a report of this one");
  }
  say(fmt::format("{}Results: {}\n", terminal::summary(whole), log_text(options.out)));
  const ExitStatus status = exit_status(whole);
  return whole.complete || status == ExitStatus::gpu_lost ? status : ExitStatus::failed;
}

}  // namespace headway::cli

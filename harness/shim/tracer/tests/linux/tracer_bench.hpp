#pragma once

#include "harness/base/supervisor/supervisor.hpp"
#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"

namespace headway {

/// The real tool and the real tracer, on a fake program and a fake driver.
class Tracer : public Bench {
 protected:
  Tracer() {
    environment["TMPDIR"] = to_text(folder / "missing");  // nothing may need it
    environment["CUDA_HOME"] = to_text(folder.path());    // no real debugger may be found
    for (const char* setting : {"CUDA_MODULE_LOADING", "CUDA_LAUNCH_BLOCKING", "RANK"})
      environment[setting] = "";
  }

  static Words arguments_for(const Words& command, Words options) {
    if (std::ranges::count(options, "--debugger") == 0) options.emplace_back("--no-debugger");
    options.insert(options.begin(), {"diagnose", "--stall-after", "0.05"});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    return options;
  }

  [[nodiscard]] Reply diagnose(const std::string& act, const Words& options = {}) const {
    return call(HEADWAY_PATH, arguments_for({FAKE_CUDA_PROGRAM_PATH, act}, options));
  }

  [[nodiscard]] Json verdict(const std::string& act, Words options = {}) const {
    options.emplace_back("--json");
    return parse_json(diagnose(act, options).out);
  }

  /// A shell script, to which the fake program is $0.
  [[nodiscard]] Reply diagnose_script(const std::string& script, const Words& options = {}) const {
    return call(HEADWAY_PATH, arguments_for({"sh", "-c", script, FAKE_CUDA_PROGRAM_PATH}, options));
  }

  /// The same, but the fake program stays in its wait until the stall has been reported.
  Reply diagnose_until_told(const std::string& script, const Words& options = {}) {
    Environment with_go = environment;
    with_go["FAKE_GO"] = to_text(folder / "go");
    std::filesystem::remove(folder / "go");
    Words words = arguments_for({"sh", "-c", script, FAKE_CUDA_PROGRAM_PATH}, options);
    words.insert(words.begin(), {"-c", R"(exec "$0" "$@" 2>&1)", HEADWAY_PATH});
    Reply reply;
    const Execution execution =
        supervise({"sh", words, with_go}, {.timeout = Seconds(100)}, [&](std::string_view bytes) {
          reply.out += bytes;
          if (reply.out.find("has stalled") != std::string::npos) folder.write("go", "");
          return std::nullopt;
        });
    reply.status = execution.exit.value_or(Exit{-1}).code;
    return reply;
  }

  /// Puts a shell script on PATH, in place of a tool.
  void install(const std::string& name, const std::string& script) {
    permissions(folder.write(name, "#!/bin/sh\n" + script), std::filesystem::perms::owner_all);
    environment["PATH"] = to_text(folder.path()) + ":/usr/bin:/bin";
  }

  static std::string hazards_in(const Json& verdict) {
    Words names;
    for (const Json& finding : verdict.at("findings")) names.push_back(finding.at("hazard"));
    return join(names, " ");
  }

  static constexpr int killed = 128 + 9;
};

}  // namespace headway

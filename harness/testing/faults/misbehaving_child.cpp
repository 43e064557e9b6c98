// misbehaving-child ACT [ARGUMENT...]

#include <cstdlib>
#include <fstream>
#include <map>
#include <thread>

#include "harness/base/os/os.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/faults/tricks.hpp"

namespace headway {
namespace {

using Arguments = std::vector<std::string>;
using Act = std::function<void(const Arguments&)>;

void say(std::string_view text, std::FILE* stream = stdout) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

Command self(Arguments arguments) {
  return {.program = os::executable_path(), .arguments = std::move(arguments)};
}

/// "Never ending" outlasts every test's patience, but leaves nothing for good after a test that failed.
void repeat(const std::function<void()>& step) {
  for (const auto end = from_now(3 * wedged); Clock::now() < end;) step();
}

void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }
void hang() { repeat(rest); }

void flood_once() {
  static const std::string mebibyte(1 << 20, 'x');
  say(mebibyte, stderr);
}

/// Shows `survivors` that this process lives.
class SignOfLife {
 public:
  SignOfLife(const std::string& folder, const std::string& name) : lock_(to_path(folder) / (name + ".lock")) {
    eventually([&] { return lock_.try_lock(); });
    const std::ofstream started(to_path(folder) / (name + ".started"));
  }

 private:
  os::FileLock lock_;
};

void await_start(const std::string& folder, const std::string& name) {
  if (!eventually([&] { return exists(to_path(folder) / (name + ".started")); })) std::abort();
}

void detach_descendant(const std::string& folder) {
  tricks::spawn_detached(self({"linger", folder, "descendant"}));
  await_start(folder, "descendant");
}

void double_fork(const std::string& folder) { tricks::spawn_and_wait(self({"leave_orphan", folder})); }

/// Each process starts the next, so the tree is deep and still growing when it is killed.
void start_link(const std::string& folder, int remaining) {
  if (remaining > 0) tricks::spawn_detached(self({"link", folder, std::to_string(remaining - 1)}));
}

Act endless(const std::function<void(const std::string&)>& set_up, const std::function<void()>& then) {
  return [=](const Arguments& arguments) {
    const SignOfLife alive(arguments.at(0), "child");
    if (set_up) set_up(arguments.at(0));
    say("ready");
    then();
    hang();
  };
}

/// Supervises a tree, and does `deed` once that tree is up.
Act supervising(void (*deed)()) {
  return [=](const Arguments& arguments) {
    os::catch_interrupts();
    const auto execution = supervise(self({"double_fork", arguments.at(0)}), {.timeout = 3 * wedged},
                                     [&](std::string_view /*ready*/) {
                                       const SignOfLife alive(arguments.at(0), "deed");
                                       deed();
                                       return std::nullopt;
                                     });
    if (execution.ending == Ending::interrupted && survivors(to_path(arguments.at(0))).empty()) {
      say("interrupted, with no survivors");
    }
  };
}

void exit_with(const Arguments& arguments) { std::_Exit(static_cast<int>(std::stoll(arguments.at(0)))); }

void echo(const Arguments& arguments) {
  for (const std::string& argument : arguments) say("<" + argument + ">");
}

void print_variables(const Arguments& names) {
  for (const std::string& name : names) say("<" + os::environment_variable(name).value_or("unset") + ">");
}

void count_input(const Arguments& /*none*/) {
  int bytes = 0;
  while (std::getchar() != EOF) ++bytes;
  say(std::to_string(bytes) + " bytes");
}

void write_both(const Arguments& /*none*/) {
  say("out ");
  say("err ", stderr);
  say("out");
}

void claim_output(const Arguments& /*none*/) {
  std::FILE* claimed = os::claim_standard_output();
  say("stray");
  say("claimed\n", claimed);
}

void flood_and_exit(const Arguments& mebibytes) {
  say("head", stderr);
  for (int left = std::stoi(mebibytes.at(0)); left > 0; --left) flood_once();
  say("tail", stderr);
}

void measure_flood(const Arguments& mebibytes) {
  const Execution flood = supervise(self({"flood_and_exit", mebibytes.at(0)}), patient);
  if (flood.output.ends_with("tail")) say(std::to_string(tricks::peak_memory()));
}

void report_and_exit_later(const Arguments& seconds) {
  say("ready");
  std::this_thread::sleep_for(Seconds(std::stod(seconds.at(0))));
}

void linger(const Arguments& arguments) {
  tricks::ignore_polite_requests_to_end();
  const SignOfLife alive(arguments.at(0), arguments.at(1));
  hang();
}

void continue_chain(const Arguments& arguments) {
  const SignOfLife alive(arguments.at(0), "link" + arguments.at(1));
  rest();
  start_link(arguments.at(0), std::stoi(arguments.at(1)));
  hang();
}

std::map<std::string, Act> acts() {
  return {
      {"hang", endless({}, hang)},
      {"ignore_termination", endless([](auto&) { tricks::ignore_polite_requests_to_end(); }, hang)},
      {"stop", endless({}, tricks::stop_self)},
      {"flood", endless({}, [] { repeat(flood_once); })},
      {"close_pipes", endless({}, tricks::close_output)},
      {"write_junk", endless({}, [] { repeat([] { say(binary_junk(), stderr); }); })},
      {"detach_descendant", endless(detach_descendant, hang)},
      {"double_fork", endless(double_fork, hang)},
      {"keep_forking", endless([](auto& folder) { start_link(folder, 30); }, hang)},

      {"exit", exit_with},
      {"crash", [](auto&) { tricks::crash(); }},
      {"abort", [](auto&) { std::abort(); }},
      {"echo", echo},
      {"print_variables", print_variables},
      {"count_input", count_input},
      {"write_both", write_both},
      {"claim_output", claim_output},
      {"write_junk_and_exit", [](auto&) { say(binary_junk()); }},
      {"flood_and_exit", flood_and_exit},
      {"report_and_exit_later", report_and_exit_later},
      {"leave_orphan", [](auto& arguments) { detach_descendant(arguments.at(0)); }},
      {"print_own_path", [](auto&) { say(to_text(os::executable_path())); }},

      {"measure_flood", measure_flood},
      {"supervise_and_be_interrupted", supervising(tricks::interrupt_self)},
      {"supervise_and_be_killed", supervising(tricks::kill_self)},

      {"linger", linger},
      {"link", continue_chain},
  };
}

}  // namespace
}  // namespace headway

int main(int argc, char** argv) try {
  const auto words = headway::os::enter_main(argc, argv);
  const headway::Act act = headway::acts().at(words.at(0));
  act({words.begin() + 1, words.end()});
} catch (const std::exception& error) {
  headway::say(error.what(), stderr);
  return 2;
}

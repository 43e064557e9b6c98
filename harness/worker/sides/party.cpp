#include "harness/worker/sides/party.hpp"

#include <array>
#include <bit>
#include <iostream>

#include "harness/base/os/dialogue.hpp"
#include "harness/base/os/os.hpp"
#include "harness/base/support/json.hpp"
#include "harness/model/event.hpp"
#include "harness/worker/scenario/child.hpp"
#include "harness/worker/scenario/marker_watch.hpp"
#include "harness/worker/scenario/scenario.hpp"

// The importer reads the handles, and then one move a line. It tells of each as a worker tells its
// supervisor.
namespace headway {
namespace {

constexpr const char* importer_role = "importer";

struct Handles {
  cudaIpcEventHandle_t event;
  cudaIpcMemHandle_t word;
};
using HandleBytes = std::array<std::uint8_t, sizeof(Handles)>;

/// Makes the moves in this process.
class Player final : public Party {
 public:
  Player(cudaEvent_t event, unsigned* word) : event_(Event::borrowed(event)), word_(word) {}
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player() override { leave(); }

  bool ask(Move move) override {
    switch (move) {
      case Move::shut_gate: gate_.emplace(stream_); break;
      case Move::assume_gate_shut: gate_->assume_shut(); break;
      case Move::open_gate: open_gate(); break;
      case Move::record_event: record_event(); break;
      case Move::wait_for_event: stream_.wait(event_); break;
      case Move::write_word: write_word(); break;
      case Move::read_word: read_word(); break;
      case Move::start_waiter: waiter_ = Waiter::running(stream_, word_); break;
      case Move::write_word_in_time: must_end("the setter", stream_, [this] { write_word(); }); break;
      case Move::end_waiter_in_time: end_waiter_in_time(); break;
      case Move::reader_runs: return reader_runs();
      case Move::reader_saw_word: return reader_->arrives() && seen_.value() != 0;
      case Move::event_completes: return poll_until([this] { return event_.done(); }, {}, settling_time());
      case Move::await_event: await_event(); break;
    }
    return true;
  }

  void leave() override {
    rescue();
    await_users();
  }

 private:
  void open_gate() const {
    gate_->open();
    must_finish("the work behind the gate", stream_);
  }

  void record_event() const {
    event_.record(stream_);
    stream_.flush();
  }

  void write_word() const { stream_.launch(kernels::store, word_, 1U); }

  void read_word() {
    stream_.launch(kernels::copy, word_, seen_);
    reader_.emplace(stream_, "reader");
  }

  [[nodiscard]] bool reader_runs() const {
    const MarkerWatch seen = MarkerWatch::of(*reader_);
    if (!seen.marker_ran) seen.assume_control_ran();
    return seen.marker_ran;
  }

  void end_waiter_in_time() const {
    must_happen("the waiter, with its flag set", [this] { return waiter_->released(); }, {stream_});
  }

  void await_event() const {
    const PointUnderTest point("the shared event", patience());
    while (!event_.done()) std::this_thread::yield();
  }

  Event event_;
  unsigned* word_;
  Stream stream_;
  Flag seen_;
  std::optional<Gate> gate_;
  std::optional<Marker> reader_;
  std::optional<Waiter> waiter_;
};

void check_sharing(cudaError_t status, std::string_view call) {
  if (status == cudaErrorNotSupported) conclude(Outcome::skip, fmt::format("needs {}", call));
  check(status, call);
}

class Imports {
 public:
  explicit Imports(const Handles& handles) {
    check_sharing(cudaIpcOpenEventHandle(&event_, handles.event), "cudaIpcOpenEventHandle");
    check_sharing(cudaIpcOpenMemHandle(&word_, handles.word, cudaIpcMemLazyEnablePeerAccess),
                  "cudaIpcOpenMemHandle");
  }
  Imports(const Imports&) = delete;
  Imports& operator=(const Imports&) = delete;
  ~Imports() {
    CUDA_CLEANUP(cudaIpcCloseMemHandle(word_));
    CUDA_CLEANUP(cudaEventDestroy(event_));
  }

  [[nodiscard]] Player player() const { return {event_, static_cast<unsigned*>(word_)}; }

 private:
  cudaEvent_t event_ = nullptr;
  void* word_ = nullptr;
};

void answer(bool yes) {
  if (const auto reason = spoiled()) conclude(Outcome::inconclusive, *reason);
  measure("answer", yes ? 1 : 0, "flag");
}

int serve_as_importer() {
  lifecycle::connect(rescue);
  prepare();
  std::string line;
  if (!std::getline(std::cin, line)) return 1;
  const Imports imports(std::bit_cast<Handles>(Json::parse(line).get<HandleBytes>()));
  Player player = imports.player();
  answer(true);
  while (std::getline(std::cin, line)) answer(player.ask(static_cast<Move>(std::stoi(line))));
  return 0;
}

const Role importer_process(importer_role, serve_as_importer);

/// Has the second process make the moves.
class Importer : public Party {
 public:
  explicit Importer(const Handles& handles) : dialogue_(os::executable_path(), {"--role", importer_role}) {
    step("the start of a second process");
    dialogue_.say(Json(std::bit_cast<HandleBytes>(handles)).dump());
    await_answer();
  }

  bool ask(Move move) override {
    dialogue_.say(std::to_string(static_cast<int>(move)));
    return await_answer();
  }

  /// It exits once its work has ended.
  void leave() override { dialogue_.stop_talking(); }

 private:
  bool await_answer() {
    const std::string there = ", in the second process";
    std::optional<PointUnderTest> point;
    while (const auto line = dialogue_.hear()) {
      const auto told = event::decode(*line);
      if (!told) continue;
      if (const auto* next = std::get_if<event::Step>(&*told)) step(next->what + there);
      if (const auto* entered = std::get_if<event::Entered>(&*told))
        point.emplace(entered->where + there, entered->patience);
      if (std::holds_alternative<event::Left>(*told)) point.reset();
      if (const auto* found = std::get_if<event::Finding>(&*told))
        conclude(found->outcome, found->where + there);
      if (const auto* said = std::get_if<event::Measured>(&*told)) return said->measure.value != 0;
    }
    conclude(Outcome::crash, "the second process ended without an answer");
  }

  os::Dialogue dialogue_;
};

Handles handles_of(const Event& event, const OnDevice<unsigned>& word) {
  Handles handles{};
  check_sharing(cudaIpcGetEventHandle(&handles.event, event), "cudaIpcGetEventHandle");
  check_sharing(cudaIpcGetMemHandle(&handles.word, word.data()), "cudaIpcGetMemHandle");
  return handles;
}

}  // namespace

constinit const Need needs::shared_handles{"events and memory that processes can share", [] {
                                             return device_attribute(cudaDevAttrIpcEventSupport) != 0 &&
                                                    device_attribute(cudaDevAttrIntegrated) == 0;
                                           }};

Parties::Parties()
    : exporter_(std::make_unique<Player>(event_, word_.data())),
      importer_(std::make_unique<Importer>(handles_of(event_, word_))) {}

// Either stream may be waiting for the other's gate. The importer is only told, so it goes first.
Parties::~Parties() {
  importer_->leave();
  exporter_->leave();
}

}  // namespace headway

// CUDA beside a graphics client on the same GPU. The client draws off screen: it is no X server.

#include <algorithm>

#include "conformance/handshake.hpp"
#include "harness/worker/graphics/under_test.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

using graphics::Client;
using graphics::DrawCalls;

void measure_frames(const std::string& name, Client& client) {
  std::array<Seconds, 9> times{};
  for (Seconds& time : times) must_return(name, [&] { time = client.draw(); });
  std::ranges::sort(times);
  measure(replace_all(name, " ", "_"), times[times.size() / 2] / 1ms, "ms");
  measure("slowest_" + replace_all(name, " ", "_"), times.back() / 1ms, "ms");
}

void draw_beside_kernel(Client& client) {
  const Stream stream;
  measure_frames("frame alone", client);
  const Gate gate(stream);
  measure_frames("frame beside kernel", client);
  gate.assume_shut();
}

void launch_behind_frame(Client& client) {
  // Longer than the usual patience, and a fifth of what Windows' watchdog allows.
  constexpr auto long_frame = 400ms;
  const Stream stream;
  const unsigned coats = client.coats_for(long_frame);
  client.submit(coats);
  assume(poll_until([&] { return client.started(); }, {}, 4 * patience()), "the frame did not start");

  const auto start = Clock::now();
  must_end("the kernel, behind a long frame", stream, [&] { stream.launch(kernels::store, Flag(), 1U); });
  const Seconds kernel_time = since(start);
  assume(!client.finished(), "the frame ended too soon to tell whether the kernel waited for it");
  client.finish();
  measure("kernel_alone", control_time() / 1ms, "ms");
  measure("kernel_behind_frame", kernel_time / 1ms, "ms");
  measure("frame", since(start) / 1ms, "ms");
}

void take_turns_with_frames(Client& client) {
  const Stream stream;
  for (int turn = 0; turn < 5; ++turn) {
    ASSERT_TRUE(Marker(stream).arrives()) << "turn " << turn;
    client.draw();
  }
}

std::function<void()> awaited_frame(Client& client) {
  return [&client] { must_return("the host's wait for a frame", [&] { client.draw(); }); };
}

bool declare_sharing(const std::string& key, const std::string& api,
                     const std::function<std::unique_ptr<Client>()>& open) {
  const auto named = [&](const char* name) { return fmt::format("graphics.{}_{}", key, name); };
  const auto add = [&](Kind kind, const char* name, const char* description, Details details,
                       void (*body)(Client&)) {
    return declare(kind, named(name), fmt::format(fmt::runtime(description), api), std::move(details),
                   [=] { body(*open()); });
  };
  const std::string take_turns = "Keep kernels and frames short, and let each end before the next is due.";

  add(Kind::hazard, "frame_beside_kernel", "A frame of {} finishes while a kernel waits.",
      {.clauses = {"GFX-1"}, .remedy = named("taking_turns"), .advice = take_turns}, draw_beside_kernel);

  add(Kind::hazard, "kernel_behind_short_draws",
      "A kernel runs in the middle of a long frame of {} that is made of short draws.",
      {.clauses = {"GFX-1"},
       .remedy = named("taking_turns"),
       .advice = take_turns,
       .risk = Risk::watchdog_trip},
      launch_behind_frame);

  add(Kind::hazard, "frame_in_handshake",
      "The handshake survives a host that waits for a frame of {} between its two launches.",
      {.clauses = {"GFX-1", "FP-16"},
       .reports = {"handshake-under-x"},
       .remedy = named("frame_after_launches"),
       .advice = "Launch both kernels before the host waits for anything that this GPU draws."},
      [](Client& client) { shake_hands({.between_launches = awaited_frame(client)}); });

  add(Kind::hazard, "frame_after_launches",
      "The handshake completes when the host waits for a frame of {} only after both launches.",
      {.clauses = {"FP-16"}, .remedy = "handshake.same_stream", .advice = use_one_stream},
      [](Client& client) { shake_hands({.after_launches = awaited_frame(client)}); });

  return add(Kind::guarantee, "taking_turns", "Kernels that take turns with frames of {} all run.",
             {.clauses = {"FP-15"}}, take_turns_with_frames);
}

[[maybe_unused]] const bool egl_is_declared =
    declare_sharing("egl", "OpenGL ES", [] { return graphics::egl_client(DrawCalls::many); });
[[maybe_unused]] const bool vulkan_is_declared = declare_sharing("vulkan", "Vulkan", graphics::vulkan_client);

HAZARD(
    graphics, egl_kernel_behind_draw, "A kernel runs in the middle of one long draw call of OpenGL ES.",
    {.clauses = {"GFX-1"},
     .remedy = "graphics.egl_kernel_behind_short_draws",
     .advice = "Split the draw into short calls and flush each, so that the GPU can give way between them.",
     .risk = Risk::watchdog_trip}) {
  launch_behind_frame(*graphics::egl_client(DrawCalls::one));
}

}  // namespace
}  // namespace headway

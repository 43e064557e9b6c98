#include "harness/worker/explore/operands.hpp"

#include "harness/model/explore/program.hpp"
#include "harness/worker/explore/board.hpp"
#include "harness/worker/scenario/driver.hpp"

namespace headway::explore {
namespace {

void CUDART_CB on_host(void* data) { Board::play_on_host(data); }
void CUDART_CB call_back(cudaStream_t /*stream*/, cudaError_t /*status*/, void* data) { on_host(data); }

}  // namespace

#define CHECK(...) require(__VA_ARGS__)
#define POLL(...) poll([&] { return __VA_ARGS__; })
#define DRIVER(name)                                                                 \
  [] {                                                                               \
    static auto* const found = driver_function<decltype(name)>(HEADWAY_QUOTE(name)); \
    return found;                                                                    \
  }()

void Operands::run(Form form) {
  const auto launch_with_chevrons = kernels::play_piece_with_chevrons;
  const void* kernel = kernels::play_piece.entry;
  const void* filler = kernels::fill_slot.entry;
  void* argument = &job;
  void** arguments = &argument;
  const std::size_t rows = rows_of(bytes);
  const std::size_t pitch = bytes / rows;
  switch (form) {
#define FORM(name, traits, ...) \
  case Form::name: {            \
    __VA_ARGS__;                \
    break;                      \
  }
#include "harness/model/explore/forms.def"
#undef FORM
  }
}

#undef CHECK
#undef POLL
#undef DRIVER

}  // namespace headway::explore

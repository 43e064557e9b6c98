#include "harness/tool/diagnose/buffer_reader.hpp"

#include <algorithm>
#include <fstream>
#include <memory>

#include "harness/model/trace_buffer.hpp"

namespace headway::diagnosis {
namespace {

template <class Part>
bool read_front_of(const std::filesystem::path& path, Part& part) {
  return std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&part), sizeof part).good();
}

Clock::time_point instant_of(tracer::Nanoseconds time) {
  return Clock::time_point(std::chrono::nanoseconds(std::max<tracer::Nanoseconds>(time, 0)));
}

template <class Enum>
Enum or_default(Enum value) {
  return static_cast<std::size_t>(value) < names_of(value).size() ? value : Enum{};
}

/// "cuMemcpyHtoD_v2_ptds" is known to people as cuMemcpyHtoD.
std::string_view public_name(std::string_view call) { return call.substr(0, call.find('_')); }

bool is_below_the_program(std::string_view module) {
  const std::string_view file = last_part_of(module);
  return file.starts_with("libcuda.so") || file.starts_with("libcupti") || file.starts_with("headway-tracer");
}

class BufferReader {
 public:
  BufferReader(const tracer::TraceBuffer& buffer, Clock::time_point start) : buffer_(buffer), start_(start) {}

  Process read() && {
    const tracer::Header& header = buffer_.header;
    process_.program = text(header.program);
    process_.tracing = or_default(header.tracing);
    process_.problem = text(header.problem);
    process_.forked_from = header.forked_from;
    process_.imitates_batching = header.imitates_batching != 0;
    for (const std::string_view line : split(text(header.environment), '\n')) {
      if (const auto equals = line.find('='); equals != std::string_view::npos)
        process_.environment.emplace(line.substr(0, equals), line.substr(equals + 1));
    }
    for (const tracer::ThreadSlot& slot : buffer_.threads) {
      if (slot.id == 0) continue;
      process_.threads.push_back({slot.id, std::string(text(slot.name)), call_in(slot.latest),
                                  call_in(slot.polling), call_in(slot.host_function)});
    }
    read_calls();
    process_.failure = call_in(header.failure);
    return std::move(process_);
  }

 private:
  void read_calls() {
    std::map<std::uint64_t, tracer::Entry> in_order;
    const auto add = [&](const tracer::SealedEntry& sealed) {
      if (const auto entry = sealed.load()) in_order[entry->sequence] = *entry;
    };
    std::ranges::for_each(buffer_.ring, add);
    for (const tracer::StreamSlot& slot : buffer_.streams) {
      add(slot.last_work);
      add(slot.last_sync);
      add(slot.last_device_sync);
    }
    for (auto& [sequence, entry] : in_order) {
      // A report never says where such a call came from, and start-up alone makes dozens.
      if (!submits(entry.operation) && entry.result == CallResult::success) entry.stack = {};
      process_.calls.push_back(call_of(entry));
    }
    if (buffer_.header.calls > buffer_.ring.size())
      process_.forgotten_calls =
          buffer_.header.calls - std::min<std::uint64_t>(buffer_.header.calls, in_order.size());
  }

  [[nodiscard]] std::string_view text(tracer::TextId id) const {
    const std::string_view all(buffer_.texts.data(), buffer_.texts.size());
    const std::string_view rest = all.substr(std::min(static_cast<std::size_t>(id), all.size()));
    return rest.substr(0, rest.find('\0'));
  }

  std::size_t kernel_number(tracer::TextId id) {
    if (text(id).empty()) return 0;
    const auto [known, fresh] = kernels_.emplace(id, process_.kernels.size() + 1);
    if (fresh) process_.kernels.emplace_back(text(id));
    return known->second;
  }

  std::size_t stack_number(tracer::StackId id) {
    const auto index = static_cast<std::size_t>(id);
    if (index == 0 || index >= buffer_.stacks.size()) return 0;
    const auto [known, fresh] = stacks_.emplace(id, process_.stacks.size() + 1);
    if (!fresh) return known->second;
    Stack& stack = process_.stacks.emplace_back();
    for (const tracer::CodeAddress& address : buffer_.stacks.at(index)) {
      const std::string_view module = text(address.module);
      if (!module.empty() && !is_below_the_program(module))
        stack.push_back({std::string(module), address.offset});
    }
    return known->second;
  }

  std::optional<Call> call_in(const tracer::SealedEntry& sealed) {
    const std::optional<tracer::Entry> entry = sealed.load();
    return entry ? std::optional(call_of(*entry)) : std::nullopt;
  }

  Call call_of(const tracer::Entry& entry) {
    const auto time = [&](tracer::Nanoseconds stamp) { return Seconds(instant_of(stamp) - start_); };
    return Call{.name = std::string(public_name(text(entry.name))),
                .operation = or_default(entry.operation),
                .thread = entry.thread,
                .began = time(entry.began),
                .ended = entry.ended == 0 ? std::nullopt : std::optional(time(entry.ended)),
                .result = entry.result,
                .stream = {entry.context, or_default(entry.stream_kind), entry.stream},
                .event = entry.event,
                .kernel = kernel_number(entry.kernel),
                .stack = stack_number(entry.stack),
                .function = stack_number(entry.function),
                .first_launch = entry.first_launch != 0,
                .blocks = entry.blocks,
                .resident_blocks = entry.resident_blocks,
                .pageable = or_default(entry.pageable)};
  }

  const tracer::TraceBuffer& buffer_;
  Clock::time_point start_;
  Process process_;
  std::map<tracer::TextId, std::size_t> kernels_;
  std::map<tracer::StackId, std::size_t> stacks_;
};

}  // namespace

Process read_buffer(const std::filesystem::path& path, Clock::time_point start) {
  const auto buffer = std::make_unique<tracer::TraceBuffer>();
  if (!read_front_of(path, *buffer) || buffer->header.format != tracer::Header::this_format)
    return {.tracing = Tracing::no_buffer};
  return BufferReader(*buffer, start).read();
}

std::optional<Pulse> read_pulse(const std::filesystem::path& path) {
  tracer::Header header{};
  if (!read_front_of(path, header) || header.format != tracer::Header::this_format) return std::nullopt;
  return Pulse{instant_of(header.last_submission),
               header.forked_from != 0 || header.failure.load().has_value()};
}

}  // namespace headway::diagnosis

#include "harness/worker/explore/step_order.hpp"

namespace headway::explore {

StreamId StepOrder::stream_of(const Step& step) const {
  const StreamKind own = traits_of(step.form).stream_kind;
  const StreamKind kind =
      own == StreamKind::none ? traits_of(program_.streams[step.stream]).stream_kind : own;
  if (kind == StreamKind::legacy) return {0, kind};
  if (kind == StreamKind::per_thread) return {0, kind, step.thread};
  // A green context has only non-blocking streams, and a device sync covers them, as if they were the
  // primary's.
  const std::uint32_t context = context_of(step, program_) == ContextKind::second ? 1 : 0;
  return {context, kind,
          static_cast<std::uint32_t>(step.stream + (most_streams * stream_renewals_[step.stream]))};
}

ordering::Call StepOrder::call_of(const Step& step) const {
  ordering::Call call{traits_of(step.form).operation, stream_of(step)};
  if (uses_event(step.form)) call.handle = 1 + step.event + (most_events * event_renewals_[step.event]);
  if (call.operation == Operation::value_write) call.handle = values_written_ + 1;
  if (call.operation == Operation::value_wait) call.handle = values_written_;
  if (call.operation == Operation::semaphore_signal) call.handle = signals_ + 1;
  if (call.operation == Operation::semaphore_wait) call.handle = signals_;
  if (call.operation == Operation::graph_launch) {
    call.handle = 1 + step.graph;
    call.graph = program_.graphs[step.graph].parents;
  }
  return call;
}

ordering::Nodes StepOrder::add(const Step& step) {
  const ordering::Call call = call_of(step);
  if (call.operation == Operation::value_write) ++values_written_;
  if (call.operation == Operation::semaphore_signal) ++signals_;
  if (step.form == Form::destroy_stream) ++stream_renewals_[step.stream];
  if (step.form == Form::destroy_event) ++event_renewals_[step.event];
  return order_.add(call);
}

}  // namespace headway::explore

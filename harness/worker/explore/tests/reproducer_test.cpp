#include "harness/worker/explore/reproducer.hpp"

#include <gmock/gmock.h>

#include "harness/base/supervisor/supervisor.hpp"
#include "harness/base/support/text.hpp"
#include "harness/testing/scratch_folder.hpp"
#include "harness/worker/explore/tests/programs.hpp"

namespace headway::explore {
namespace {

void expect_to_build(const Program& program, std::vector<std::string> flags = {}) {
  const ScratchFolder folder;
  const std::string source = write_reproducer({.program = program}, {{Breach::early_work, 0, 1}}, Seconds(1));
  flags.insert(flags.begin(), {to_text(folder.write("all.cu", source)), "-o", to_text(folder / "all")});
  const Execution nvcc = supervise({NVCC_PATH, flags}, {.timeout = Seconds(100)});
  EXPECT_EQ(nvcc.exit.value_or(Exit{-1}).code, 0) << nvcc.output;
}

TEST(Reproducer, OfEveryFormButASemaphoreBuildsWithNvccAlone) {
  Program program = sample::every_form();
  std::erase_if(program.steps,
                [](const Step& step) { return traits_of(step.form).feature == Feature::semaphores; });
  expect_to_build(program);
}

TEST(Reproducer, OfASemaphoreBuildsAsItsHeadSays) {
  EXPECT_THAT(write_reproducer({.program = sample::one_signal()}, std::nullopt, Seconds(1)),
              testing::HasSubstr("reproducer.cu -lvulkan && "));
#if __has_include(<vulkan/vulkan_core.h>)
  expect_to_build(sample::one_signal(), {"-lvulkan"});
#endif
}

TEST(Reproducer, NeverLingersAsLongAsAWatchdogWaits) {
  Program program = sample::one_wait();
  program.steps.assign(60, {.holds = true});
  program.steps.push_back({.form = Form::fill_queue, .count = most_fillers});
  EXPECT_THAT(write_reproducer({.program = program}, std::nullopt, Seconds(1)),
              testing::HasSubstr("G2.lingers = 8 * span;\n    H2.lingers = 8 * span + 40960000;\n"));
}

TEST(Reproducer, KeepsTheKernelsOfASecondContextFromDeviceMemory) {
  const auto copy_then_kernel_in = [](Form stream) {
    Program program = sample::one_wait(stream);
    program.steps[0] = {Form::upload};
    return write_reproducer({.program = program}, {{Breach::early_work, 0, 1}}, Seconds(1));
  };
  const auto looks_at_the_copy = testing::HasSubstr("B.follows = A.mark;");
  EXPECT_THAT(copy_then_kernel_in(Form::green_stream), looks_at_the_copy);
  EXPECT_THAT(copy_then_kernel_in(Form::second_context_stream), testing::Not(looks_at_the_copy));
}

TEST(Reproducer, ShowsItsCallsAndWhatItChecks) {
  const Failure failure{"EVENT-2", "B ran early", sample::one_wait(Form::urgent_stream)};
  using testing::HasSubstr;
  EXPECT_THAT(write_reproducer(failure, {{Breach::early_work, 0, 1}}, Seconds(3)),
              testing::AllOf(
                  testing::StartsWith("// EVENT-2: B ran early.\n"),
                  HasSubstr("  A.precedes = B.mark;\n  B.follows = A.mark;\n"),
                  HasSubstr("cudaStreamCreateWithPriority(&stream_2, cudaStreamNonBlocking, -100)"),
                  HasSubstr("    job = {&A}; CHECK(cudaLaunchKernel(kernel, 1, 1, arguments, 0, stream_1));\n"
                            "    CHECK(cudaEventRecord(event_1, stream_1));\n"
                            "    CHECK(cudaStreamWaitEvent(stream_2, event_1, 0));\n"),
                  testing::Not(HasSubstr("DRIVER")), testing::Not(HasSubstr("Thread"))));
}

}  // namespace
}  // namespace headway::explore

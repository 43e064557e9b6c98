#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class LoadedDriver : public Bench {
 protected:
  LoadedDriver() {
    environment["LD_LIBRARY_PATH"] = to_text(folder.path());
    for (const char* variable : {"LD_PRELOAD", "LD_AUDIT", "CUDA_INJECTION64_PATH"})
      environment[variable] = "";
  }

  void install(const char* name) const { copy_file(to_path(FAKE_LIBRARY_PATH), folder / name); }
  /// "[user_mode_driver][interposers][preloaded]"
  [[nodiscard]] std::string facts() const { return call(FAKE_PROBE_PATH, {"--driver-stack"}).out; }
};

TEST_F(LoadedDriver, HasTheVersionInItsFilesName) {
  install("libcuda.so.595.45.04");
  create_symlink(folder / "libcuda.so.595.45.04", folder / "libcuda.so.1");
  EXPECT_EQ(facts(), "[595.45.04][][]");
}

TEST_F(LoadedDriver, IsKnownByItsContentsOnceCopiedUnderAPlainName) {
  install("libcuda.so.1");
  EXPECT_EQ(facts(), "[590.48.01][][]");
}

TEST_F(LoadedDriver, HasLayersThatAreToldFromOtherPreloadedLibraries) {
  install("libcuda.so.1");
  install("libvgpu.so");
  environment["LD_PRELOAD"] = "libm.so.6:libvgpu.so absent.so";
  environment["CUDA_INJECTION64_PATH"] = "/home/private/libtool.so";
  EXPECT_EQ(facts(), "[590.48.01][libtool.so libvgpu.so][libm.so.6]");
}

}  // namespace
}  // namespace headway

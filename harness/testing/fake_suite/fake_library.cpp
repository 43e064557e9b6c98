// Under one name it stands in for a libcuda, and under another for a layer before it.

extern "C" const char* cuFakeCall() {  // NOLINT(readability-identifier-naming)
  return "/usr/share/nvidia/nvidia-application-profiles-590.48.01-rc";
}

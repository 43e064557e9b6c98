// Another preloaded layer, such as those that share a GPU. It finds what is behind it with RTLD_NEXT.

#include <dlfcn.h>

#include <cstdio>

extern "C" int free_through_layer(unsigned long long address) asm("cuMemFree_v2");

extern "C" int free_through_layer(unsigned long long address) {
  std::puts("the layer saw a free");
  std::fflush(stdout);
  return reinterpret_cast<int (*)(unsigned long long)>(dlsym(RTLD_NEXT, "cuMemFree_v2"))(address);
}

// A stream must signal an external semaphore only once its earlier work has ended (clause EXTSEM-1). This
// puts a small memset ahead of a signal, and reads its last word in another stream, behind a wait for that
// signal. It does the same with an event in place of the semaphore, and exits with 1 if a read is stale.
//
//   nvcc -std=c++17 signal_overtakes_memset.cu -lcuda -lvulkan && ./a.out

#include <cuda.h>
#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call)                                          \
  if (const int status = (call); status != 0) {              \
    std::fprintf(stderr, "%s returned %d\n", #call, status); \
    std::exit(2);                                            \
  }

// CUDA cannot make a semaphore, so Vulkan makes them, on the same GPU.
static VkDevice vulkan;

static void start_vulkan() {
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_2;
  const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance instance;
  uint32_t count = 0;
  if (vkCreateInstance(&instance_info, nullptr, &instance) == VK_SUCCESS)
    vkEnumeratePhysicalDevices(instance, &count, nullptr);
  std::vector<VkPhysicalDevice> gpus(count);
  if (count != 0) CHECK(vkEnumeratePhysicalDevices(instance, &count, gpus.data()));
  cudaDeviceProp ours;
  CHECK(cudaGetDeviceProperties(&ours, 0));
  for (VkPhysicalDevice gpu : gpus) {
    VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity};
    vkGetPhysicalDeviceProperties2(gpu, &properties);
    if (std::memcmp(identity.deviceUUID, &ours.uuid, VK_UUID_SIZE) != 0) continue;
    const float priority = 0.5;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
    const char* extension = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
    const VkDeviceCreateInfo info{
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &timelines, 0, 1, &queue, 0, nullptr, 1, &extension};
    if (vkCreateDevice(gpu, &info, nullptr, &vulkan) == VK_SUCCESS) return;
  }
  std::puts("This needs a Vulkan driver for the GPU.");
  std::exit(2);
}

static CUexternalSemaphore make_semaphore() {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  const auto as_descriptor = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  const VkExportSemaphoreCreateInfo exportable{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &type,
                                               as_descriptor};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exportable};
  VkSemaphore semaphore;
  CHECK(vkCreateSemaphore(vulkan, &info, nullptr, &semaphore));
  const VkSemaphoreGetFdInfoKHR wanted{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore,
                                       as_descriptor};
  const auto get_descriptor =
      reinterpret_cast<PFN_vkGetSemaphoreFdKHR>(vkGetDeviceProcAddr(vulkan, "vkGetSemaphoreFdKHR"));
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC description{CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD};
  CHECK(get_descriptor(vulkan, &wanted, &description.handle.fd));
  CUexternalSemaphore imported;
  CHECK(cuImportExternalSemaphore(&imported, &description));
  return imported;
}

static unsigned rounds = 0;

static void signal_in(cudaStream_t stream, CUexternalSemaphore semaphore) {
  CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS parameters{};
  parameters.params.fence.value = rounds;
  CHECK(cuSignalExternalSemaphoresAsync(&semaphore, &parameters, 1, stream));
}

static void wait_in(cudaStream_t stream, CUexternalSemaphore semaphore) {
  CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS parameters{};
  parameters.params.fence.value = rounds;
  CHECK(cuWaitExternalSemaphoresAsync(&semaphore, &parameters, 1, stream));
}

__global__ void linger() {
  for (const long long start = clock64(); clock64() - start < 200'000;) {  // some 0.1 ms
  }
}

__global__ void copy_byte(const volatile unsigned char* from, unsigned char* to) { *to = *from; }

constexpr int sets_of_streams = 40;
constexpr int rounds_of_each = 100;

static int count_stale_reads(bool through_event) {
  constexpr size_t bytes = 4096;
  unsigned char *buffer, *seen;
  CHECK(cudaMalloc(&buffer, bytes));
  CHECK(cudaMallocHost(&seen, 1));
  cudaEvent_t timed, untimed;
  CHECK(cudaEventCreate(&timed));
  CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  const CUexternalSemaphore aside = make_semaphore(), started = make_semaphore(), filled = make_semaphore();

  int stale = 0;
  for (int set = 0; set < sets_of_streams; ++set) {  // some sets never show it
    cudaStream_t bystander, filling, reading, holding;
    for (cudaStream_t* stream : {&bystander, &filling, &reading})
      CHECK(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithPriority(&holding, cudaStreamNonBlocking, -2));
    for (int left = rounds_of_each; left > 0; --left) {
      const auto value = static_cast<unsigned char>(++rounds);
      linger<<<1, 1, 0, holding>>>();
      signal_in(holding, aside);
      wait_in(bystander, aside);
      signal_in(holding, started);
      wait_in(filling, started);
      CHECK(cudaMemsetAsync(buffer, value, bytes, filling));
      CHECK(cudaEventRecord(timed, holding));
      if (through_event) {
        CHECK(cudaEventRecord(untimed, filling));
        CHECK(cudaStreamWaitEvent(reading, untimed));
      } else {
        signal_in(filling, filled);
        wait_in(reading, filled);
      }
      copy_byte<<<1, 1, 0, reading>>>(buffer + bytes - 1, seen);
      CHECK(cudaGetLastError());
      CHECK(cudaDeviceSynchronize());
      stale += *seen != value;
    }
  }
  std::printf("through %s, %d of %d reads were stale\n", through_event ? "an event" : "a semaphore", stale,
              sets_of_streams * rounds_of_each);
  return stale;
}

int main() {
  CHECK(cudaFree(nullptr));
  start_vulkan();
  const int through_semaphore = count_stale_reads(false);
  const int through_event = count_stale_reads(true);
  return through_semaphore + through_event == 0 ? 0 : 1;
}

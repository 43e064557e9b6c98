// A stream must signal an external semaphore only once its earlier work has ended (clause EXTSEM-1). This
// puts a memset or an upload of 4 bytes ahead of a signal, and reads that word in another stream, behind a
// wait for the signal. It does the same with an event in place of the semaphore, and exits with 1 if a read
// is stale.
//
//   nvcc -std=c++17 signal_overtakes_small_write.cu -lcuda -lvulkan && ./a.out

#include <cuda.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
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
  for (const long long start = clock64(); clock64() - start < 400'000;) {  // some 0.2 ms
  }
}

__global__ void copy_word(const volatile unsigned* from, unsigned* to) { *to = *from; }

enum class Write { memset, upload };
enum class Link { semaphore, event };

constexpr int rounds_of_each = 2000;

static std::vector<cudaStream_t> streams(24), urgent_streams(8);

static int count_stale_reads(Write write, Link link) {
  unsigned *word, *pinned;
  CHECK(cudaMalloc(&word, sizeof *word));
  CHECK(cudaMemset(word, 0, sizeof *word));
  CHECK(cudaMallocHost(&pinned, 3 * sizeof *pinned));
  CHECK(cudaDeviceSynchronize());
  unsigned &source = pinned[0], &seen = pinned[1], &unread = pinned[2];
  cudaEvent_t timed, blocking, untimed;
  CHECK(cudaEventCreate(&timed));
  CHECK(cudaEventCreateWithFlags(&blocking, cudaEventBlockingSync));
  CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  const CUexternalSemaphore early = make_semaphore(), late = make_semaphore(), written = make_semaphore();

  std::mt19937 random;
  int stale = 0;
  for (int round = 0; round < rounds_of_each; ++round) {
    if (round % 8 == 0) std::shuffle(streams.begin(), streams.end(), random);  // some sets never show it
    const cudaStream_t holding = urgent_streams[round / 8 % 8], writing = streams[0], reading = streams[1];
    const cudaStream_t* bystanders = &streams[2];  // they only keep the GPU busy at the moment of the write
    const auto release = [&](cudaStream_t stream) {
      CHECK(cudaEventRecord(blocking, holding));
      CHECK(cudaStreamWaitEvent(stream, blocking));
    };
    const auto byte = static_cast<unsigned char>(++rounds);
    source = 0x01010101U * byte;

    linger<<<1, 1, 0, holding>>>();
    signal_in(holding, early);
    wait_in(bystanders[0], early);
    CHECK(cudaEventRecord(timed, holding));
    release(bystanders[1]);

    CHECK(cudaStreamWaitEvent(writing, blocking));
    CHECK(write == Write::memset
              ? cudaMemsetAsync(word, byte, sizeof *word, writing)
              : cudaMemcpyAsync(word, &source, sizeof *word, cudaMemcpyHostToDevice, writing));

    CHECK(cudaEventRecord(timed, holding));
    release(bystanders[2]);
    copy_word<<<1, 1, 0, bystanders[2]>>>(&source, &unread);
    signal_in(holding, late);
    wait_in(bystanders[3], late);
    release(bystanders[4]);

    if (link == Link::event) {
      CHECK(cudaEventRecord(untimed, writing));
      CHECK(cudaStreamWaitEvent(reading, untimed));
    } else {
      signal_in(writing, written);
      wait_in(reading, written);
    }
    copy_word<<<1, 1, 0, reading>>>(word, &seen);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    stale += seen != source;
  }
  std::printf("behind %s and %s, %d of %d reads were stale\n",
              write == Write::memset ? "a memset" : "an upload",
              link == Link::event ? "an event" : "a semaphore", stale, rounds_of_each);
  return stale;
}

int main() {
  CHECK(cudaFree(nullptr));
  start_vulkan();
  for (cudaStream_t& stream : urgent_streams)
    CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -2));
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int stale = 0;
  for (const Write write : {Write::memset, Write::upload}) {
    for (const Link link : {Link::semaphore, Link::event}) stale += count_stale_reads(write, link);
  }
  return stale == 0 ? 0 : 1;
}

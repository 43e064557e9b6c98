// CUDA cannot make a semaphore, so Vulkan makes them, on the same GPU.
VkDevice vulkan;
std::vector<VkSemaphore> exported;

void start_vulkan() {
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_2;
  const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance instance;
  uint32_t count = 0;
  if (vkCreateInstance(&instance_info, nullptr, &instance) == VK_SUCCESS) vkEnumeratePhysicalDevices(instance, &count, nullptr);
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
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
    const char* extension = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &timelines, 0, 1, &queue, 0, nullptr, 1, &extension};
    if (vkCreateDevice(gpu, &info, nullptr, &vulkan) == VK_SUCCESS) return;
  }
  std::puts("This needs a Vulkan driver for the GPU.");
  std::exit(2);
}

CUexternalSemaphore make_semaphore() {
  if (exported.empty()) start_vulkan();
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr, VK_SEMAPHORE_TYPE_TIMELINE};
  const auto as_descriptor = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  const VkExportSemaphoreCreateInfo exportable{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &type, as_descriptor};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exportable};
  exported.emplace_back();
  CHECK(vkCreateSemaphore(vulkan, &info, nullptr, &exported.back()));
  const VkSemaphoreGetFdInfoKHR wanted{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, exported.back(), as_descriptor};
  const auto get_descriptor = reinterpret_cast<PFN_vkGetSemaphoreFdKHR>(vkGetDeviceProcAddr(vulkan, "vkGetSemaphoreFdKHR"));
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC description{CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD};
  CHECK(get_descriptor(vulkan, &wanted, &description.handle.fd));
  CUexternalSemaphore imported;
  CHECK(DRIVER(cuImportExternalSemaphore)(&imported, &description));
  return imported;
}

// Ends every wait, since no run has this many rounds.
void raise_semaphores() {
  for (VkSemaphore semaphore : exported) {
    const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, 1 << 30};
    vkSignalSemaphore(vulkan, &info);
  }
}

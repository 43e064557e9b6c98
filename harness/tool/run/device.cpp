#include "harness/tool/run/device.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"

namespace headway {

Device Device::choose(std::string_view name, const std::optional<std::string>& visible) {
  const bool number =
      !name.empty() && name.size() <= 4 && name.find_first_not_of("0123456789") == std::string_view::npos;
  const bool uuid = (name.starts_with("GPU-") || name.starts_with("MIG-")) && name.size() > 4 &&
                    name.find_first_of(", ") == std::string_view::npos;
  if (!number && !uuid)
    throw InputError(fmt::format("'{}' is not a device: give one number from 0, or a UUID (GPU-...)", name));

  std::string_view chosen = name;
  if (visible) {
    auto listed = split(*visible, ',');
    std::ranges::transform(listed, listed.begin(), trim);
    std::erase(listed, "");
    const auto position = number ? std::stoul(std::string(name))
                                 : static_cast<std::size_t>(std::ranges::find(listed, name) - listed.begin());
    if (position >= listed.size()) {
      throw InputError(fmt::format("there is no device {} in CUDA_VISIBLE_DEVICES='{}'{}", name, *visible,
                                   number ? ", whose entries are counted from 0" : ""));
    }
    chosen = listed[position];
  }
  return {std::string(name), {{"CUDA_VISIBLE_DEVICES", std::string(chosen)}}};
}

std::optional<std::string> gpu_from_ctest() {
  // "id:0,slots:1"
  const std::string allocation = os::environment_variable("CTEST_RESOURCE_GROUP_0_GPUS").value_or("");
  if (!allocation.starts_with("id:")) return std::nullopt;
  return std::string(split(allocation, ',').front().substr(3));
}

}  // namespace headway

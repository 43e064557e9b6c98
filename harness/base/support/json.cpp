#include "harness/base/support/json.hpp"

#include "harness/base/support/input_file.hpp"

namespace headway {

Json json_object(std::initializer_list<JsonMember> members, std::size_t room) {
  Json::object_t object;
  object.reserve(members.size() + room);
  for (const auto& [key, value] : members) object.emplace_back(key, std::move(value));
  return object;
}

const Json* find_member(const Json& object, std::string_view key) {
  if (!object.is_object()) return nullptr;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return &value;
  }
  return nullptr;
}

std::string to_json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_json_document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_json_document(Json object, const char* key, std::size_t size,
                             const std::function<Json(std::size_t)>& item) {
  object[key] = Json::array();
  std::string text = to_json_document(object);
  if (size == 0) return text;
  text.resize(text.rfind(']'));
  constexpr std::size_t generous_item_size = 2048;
  text.reserve(text.size() + (size * generous_item_size));
  for (std::size_t index = 0; index < size; ++index) {
    if (index != 0) text += ',';
    const std::string lines = to_json_document(item(index));
    for (const std::string_view line : split(trim(lines), '\n')) text.append("\n    ").append(line);
  }
  text += "\n  ]\n}\n";
  return text;
}

Json read_json_file(const std::filesystem::path& path, const ListTaker& taker) {
  const std::string text = read_input_file(path);
  return reading(to_text(path), [&] { return parse_json(text, taker); });
}

}  // namespace headway

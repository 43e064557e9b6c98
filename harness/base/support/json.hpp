#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "harness/base/support/enum_names.hpp"
#include "harness/base/support/error.hpp"
#include "harness/base/support/json_fwd.hpp"

namespace headway {

/// Takes the items of one list of the outermost object as they are read, and leaves that list empty.
struct ListTaker {
  std::string_view key;
  std::function<void(const Json&)> take;
};

/// Throws InputError for text that is malformed or nested too deeply.
Json parse_json(std::string_view text, const ListTaker& taker = {});

struct JsonMember {
  const char* key;
  mutable Json value;  ///< So that it can be moved out of an initializer list.
};

/// For what is written by the thousand: Json's own braces make a list of each member first. Keys must differ.
/// `room` more can be added without the object being copied.
Json json_object(std::initializer_list<JsonMember> members, std::size_t room = 0);

/// Bytes that are not UTF-8 become U+FFFD.
std::string to_json_line(const Json& json);
std::string to_json_document(const Json& json);
/// As if the object ended with a list under `key`, of which only one item at a time is then in memory.
std::string to_json_document(Json object, const char* key, std::size_t size,
                             const std::function<Json(std::size_t)>& item);

/// Runs `read`, and puts `context` ahead of whatever it finds wrong with the input.
template <class Read>
auto reading(std::string_view context, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(std::string(context) + ": " + error.what());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(std::string(context) + ":" + std::string(message.substr(message.find(']') + 1)));
  }
}

Json read_json_file(const std::filesystem::path& path, const ListTaker& taker = {});

/// Null where there is none.
const Json* find_member(const Json& object, std::string_view key);

template <class Value>
Value required(const Json& object, const char* key) {
  const Json* member = find_member(object, key);
  if (member == nullptr) throw InputError(std::string("'") + key + "' is missing");
  return reading(key, [&] { return member->get<Value>(); });
}

/// A missing or null member gives `otherwise`.
template <class Value>
Value defaulted(const Json& object, const char* key, const Value& otherwise = {}) {
  const Json* member = find_member(object, key);
  if (member == nullptr || member->is_null()) return otherwise;
  return reading(key, [&] { return member->get<Value>(); });
}

inline Json null_if_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace headway

template <headway::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(headway::Json& json, Enum value) { json = headway::name_of(value); }

  static void from_json(const headway::Json& json, Enum& value) {
    const auto text = json.get<std::string>();
    const auto parsed = headway::parse_enum<Enum>(text);
    if (!parsed) throw headway::InputError(headway::unknown_name("value", text, headway::all_names<Enum>()));
    value = *parsed;
  }
};

// Reads JSON through the library's parser. Its own builder has no limits, and copies an object's members in
// depth each time that the object grows.

#include <fmt/format.h>

#include <span>
#include <utility>

#include "harness/base/support/json.hpp"

namespace headway {
namespace {

// Copying a deep value overflows the stack.
constexpr std::size_t deepest_json = 32;
// An ordered object finds a key by scanning, so reading one is quadratic in its size.
constexpr std::size_t most_json_members = 1000;

class JsonBuilder {
 public:
  JsonBuilder(std::size_t text_size, const ListTaker& taker) : text_size_(text_size), taker_(taker) {}

  Json finish() { return std::move(values_.front()); }

  // The parser's events.
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }
  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) {
    return open(taker_.take && open_.size() == 1 && !keys_.empty() && keys_.back() == taker_.key);
  }

  bool key(const std::string& name) {
    if (values_.size() - open_.back().first == most_json_members)
      throw InputError(fmt::format("an object has more than {} keys", most_json_members));
    keys_.push_back(name);
    return true;
  }

  bool end_object() {
    const std::span members = close();
    const std::span names = std::span(keys_).last(members.size());
    Json::object_t object;
    object.reserve(members.size());
    for (std::size_t index = 0; index < members.size(); ++index) {
      if (!object.emplace(names[index], std::move(members[index])).second)
        throw InputError(fmt::format("an object has the key '{:.100}' twice", names[index]));
    }
    keys_.resize(keys_.size() - members.size());
    values_.resize(values_.size() - members.size());
    return add(std::move(object));
  }

  bool end_array() {
    const std::span items = close();
    Json::array_t array(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
    values_.resize(values_.size() - items.size());
    return add(std::move(array));
  }

  [[noreturn]] bool parse_error(std::size_t byte, const std::string& /*token*/,
                                const Json::exception& error) const {
    const std::string_view message = error.what();
    // The parser quotes the token that it stopped in, however long.
    constexpr std::size_t longest_message = 300;
    throw InputError(fmt::format("{}not valid JSON:{}", byte > text_size_ ? "truncated, so " : "",
                                 message.substr(message.find(']') + 1, longest_message)));
  }

 private:
  struct Container {
    std::size_t first = 0;  ///< In `values_`.
    bool taken = false;
  };

  bool open(bool taken) {
    if (open_.size() == deepest_json)
      throw InputError(fmt::format("nested too deeply (the limit is {} levels)", deepest_json));
    open_.push_back({values_.size(), taken});
    return true;
  }

  std::span<Json> close() {
    const std::size_t first = open_.back().first;
    open_.pop_back();
    return std::span(values_).subspan(first);
  }

  bool add(Json value) {
    if (!open_.empty() && open_.back().taken) {
      taker_.take(value);
    } else {
      values_.push_back(std::move(value));
    }
    return true;
  }

  std::size_t text_size_;
  const ListTaker& taker_;
  std::vector<Container> open_;
  /// Those of every open container, outermost first.
  std::vector<std::string> keys_;
  std::vector<Json> values_;
};

}  // namespace

Json parse_json(std::string_view text, const ListTaker& taker) {
  JsonBuilder builder(text.size(), taker);
  Json::sax_parse(text, &builder);
  return builder.finish();
}

}  // namespace headway

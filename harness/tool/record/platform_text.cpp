#include "harness/tool/record/platform_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/tool/support/toml.hpp"

namespace headway {
namespace {

std::string spell_value(const toml::node& node) {
  if (node.is_string()) return toml_string(node.as_string()->get());
  if (node.is_boolean()) return node.as_boolean()->get() ? "true" : "false";
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  std::vector<std::string> values;
  for (const toml::node& value : *node.as_array()) values.push_back(spell_value(value));
  return "[" + join(values, ", ") + "]";
}

Spelling spell_conditions(const toml::node* table, const std::string& prefix = {}) {
  Spelling spelling;
  if (table == nullptr) return spelling;
  for (const auto& [key, value] : *table->as_table()) {
    const std::string name = prefix + std::string(key.str());
    spelling.merge(value.is_table() ? spell_conditions(&value, name + ".")
                                    : Spelling{{name, spell_value(value)}});
  }
  return spelling;
}

std::string assignments(const Spelling& spelling, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : spelling) parts.push_back(fmt::format("{} = {}", key, value));
  return join(parts, separator);
}

std::string file_head(const std::string& title, const Spelling& match) {
  return fmt::format("title = {}\n\n[match]\n{}\n", toml_string(title), assignments(match, "\n"));
}

std::string spell_outcomes(const std::vector<Outcome>& outcomes) {
  const std::string names = replace_all(toml_string(describe(outcomes)), " or ", "\", \"");
  return outcomes.size() == 1 ? names : "[" + names + "]";
}

int last_line_of(const toml::node& node) {
  if (!node.is_table() || node.as_table()->is_inline()) return static_cast<int>(node.source().end.line);
  int last = line_of(node);
  for (const auto& [key, value] : *node.as_table()) last = std::max(last, last_line_of(value));
  return last;
}

/// The parser counts columns in code points, from 1.
std::size_t offset_of_column(std::string_view line, toml::source_index column) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool continuation = (static_cast<unsigned char>(line[at]) & 0xC0U) == 0x80U;
    if (!continuation && --column == 0) return at;
  }
  return line.size();
}

void overwrite_value(LineEdits& edits, const toml::node& node, const std::string& value) {
  const std::string& first = edits.line(line_of(node));
  const std::string& last = edits.line(last_line_of(node));
  edits.replace(line_of(node), first.substr(0, offset_of_column(first, node.source().begin.column)) + value +
                                   last.substr(offset_of_column(last, node.source().end.column)));
  // The inner lines of a list may hold comments.
  for (int number = line_of(node); number < last_line_of(node); ++number) {
    const std::string& line = edits.line(number);
    const std::size_t comment = node.is_array() ? line.find('#') : std::string::npos;
    if (comment != std::string::npos)
      edits.insert_after(last_line_of(node), std::string(trim(line.substr(comment))) + "\n");
    edits.replace(number + 1, "");
  }
}

void comment_out(LineEdits& edits, const toml::node& node) {
  for (int number = line_of(node); number <= last_line_of(node); ++number)
    edits.replace(number, "# " + edits.line(number));
}

}  // namespace

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    const auto code = static_cast<unsigned char>(letter);
    quoted += code < 0x20 || code == 0x7F ? fmt::format("\\u{:04X}", code) : std::string(1, letter);
  }
  return quoted + "\"";
}

std::optional<Conditions> conditions_from(const Spelling& spelling) {
  Problems problems;
  const PlatformFile file = parse_platform_file("", file_head("", spelling), problems);
  return problems.empty() ? std::optional(file.match) : std::nullopt;
}

struct PlatformText::Document {
  std::string name;
  toml::table root;

  [[nodiscard]] std::vector<const toml::table*> entries() const {
    std::vector<const toml::table*> tables;
    if (const toml::array* array = root.get_as<toml::array>("expect")) {
      for (const toml::node& node : *array) tables.push_back(node.as_table());
    }
    if (!tables.empty() && tables.front()->is_inline()) {
      throw InputError(fmt::format("{}:{}: inline entries cannot be edited; begin each with [[expect]]", name,
                                   line_of(*tables.front())));
    }
    return tables;
  }

  [[nodiscard]] const toml::table& table_of(const Entry& entry) const {
    const auto tables = entries();
    return **std::ranges::find(tables, entry.expectation.line,
                               [](const toml::table* table) { return line_of(*table); });
  }
};

PlatformText::PlatformText(std::string name, std::string_view text)
    : document_(std::make_shared<Document>(Document{std::move(name), parse_toml(text)})), edits_(text) {}

PlatformText::PlatformText(std::string name, const std::string& title, const Spelling& match)
    : PlatformText(std::move(name), file_head(title, match)) {
  edits_ = LineEdits("");
  edits_.insert_after(0, file_head(title, match));
}

Spelling PlatformText::match() const { return spell_conditions(document_->root.get("match")); }

Spelling PlatformText::when(const Entry& entry) const {
  return spell_conditions(document_->table_of(entry).get("when"));
}

void PlatformText::add(const Measurement& measured, const Spelling& when) {
  int after = edits_.size();
  for (const toml::table* table : document_->entries()) {
    if (trim(table->get_as<std::string>("scenario")->get()) != measured.scenario) continue;
    // A comment right below an entry is part of it, unless it runs into the next.
    after = last_line_of(*table);
    int below = after;
    while (below < edits_.size() && trim(edits_.line(below + 1)).starts_with('#')) ++below;
    if (below == edits_.size() || trim(edits_.line(below + 1)).empty()) after = below;
  }
  edits_.insert_after(
      after,
      fmt::format("\n[[expect]]\nscenario = {}\n{}outcome = {}\nevidence = \"measured\"\nsource = {}\n",
                  toml_string(measured.scenario),
                  when.empty() ? "" : "when = { " + assignments(when, ", ") + " }\n",
                  spell_outcomes(measured.outcomes), toml_string(measured.source)));
}

void PlatformText::replace(const Entry& entry, const Measurement& measured) {
  const toml::table& table = document_->table_of(entry);
  if (!std::ranges::is_permutation(entry.expectation.outcomes, measured.outcomes)) {
    overwrite_value(edits_, *table.get("outcome"), spell_outcomes(measured.outcomes));
    if (const toml::node* why = table.get("why")) comment_out(edits_, *why);
  }
  const toml::node* source = table.get("source");
  if (entry.expectation.evidence == Evidence::measured) {
    overwrite_value(edits_, *source, toml_string(measured.source));
    return;
  }
  const toml::node& evidence = *table.get("evidence");
  overwrite_value(edits_, evidence, "\"measured\"");
  if (source != nullptr) comment_out(edits_, *source);
  edits_.insert_after(last_line_of(evidence), "source = " + toml_string(measured.source) + "\n");
}

void PlatformText::set_driver_range(const Entry& entry, const std::string& value) {
  overwrite_value(edits_, *document_->table_of(entry).get_as<toml::table>("when")->get("driver"), value);
}

}  // namespace headway

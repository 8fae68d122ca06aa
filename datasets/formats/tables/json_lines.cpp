#include "datasets/formats/tables/json_lines.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

using nlohmann::json;

constexpr std::size_t escape_size = 6;

/// The UTF-16 code unit of a \uXXXX at the start of `text`, or zero.
unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.starts_with("\\u") && text.size() >= escape_size) std::from_chars(&text[2], &text[2] + 4, unit, 16);
  return unit;
}

bool is_high_surrogate(unsigned unit) { return unit >= 0xd800 && unit < 0xdc00; }
bool is_low_surrogate(unsigned unit) { return unit >= 0xdc00 && unit < 0xe000; }

std::string as_strict_json(std::string_view line) {
  std::string strict;
  const auto replace = [&](std::size_t size, std::string_view with) {
    strict += with;
    line.remove_prefix(std::min(size, line.size()));
  };
  const auto copy = [&](std::size_t size) { replace(size, line.substr(0, size)); };
  for (bool is_in_string = false; !line.empty();) {
    const unsigned unit = escaped_unit(line);
    const auto constants = {"NaN", "Infinity", "-Infinity"};
    const auto* constant = std::ranges::find_if(constants, [&](const char* name) { return line.starts_with(name); });
    if (!is_in_string && constant != constants.end()) {
      replace(std::string_view(*constant).size(), "null");
    } else if (is_high_surrogate(unit) && is_low_surrogate(escaped_unit(line.substr(escape_size)))) {
      copy(2 * escape_size);
    } else if (is_high_surrogate(unit) || is_low_surrogate(unit)) {
      replace(escape_size, "\\ufffd");
    } else {
      is_in_string ^= line.front() == '"';
      copy(line.front() == '\\' ? 2 : 1);
    }
  }
  return strict;
}

/// Throws an InputError with the cause alone.
json parse_object(std::string_view line) {
  const std::string needs = "JSON Lines needs one whole JSON object on each line";
  if (line.starts_with('[')) throw InputError(needs + ", and this is an array; jq -c '.[]' converts one");
  json record = json::parse(line, nullptr, false);
  try {
    if (record.is_discarded()) record = json::parse(as_strict_json(line));
  } catch (const json::exception& error) {
    // The parser's own words start after its code and its place, and may quote much of the line.
    constexpr std::size_t most_shown = 200;
    const std::string_view cause = error.what();
    throw InputError(fmt::format("{}: {:.{}}", needs, cause.substr(cause.find(": ") + 2), most_shown));
  }
  if (!record.is_object()) throw InputError(needs);
  return record;
}

/// The field of exactly this name or, failing that, the only one that differs from it in letter case.
const json* find_key(const json& object, const std::string& key) {
  if (!object.is_object()) return nullptr;
  if (const auto exact = object.find(key); exact != object.end()) return &*exact;
  const std::string wanted = case_folded(key);
  const json* found = nullptr;
  for (auto field = object.begin(); field != object.end(); ++field) {
    if (case_folded(field.key()) != wanted) continue;
    if (found != nullptr) throw InputError(fmt::format("two fields differ from '{}' only in letter case", key));
    found = &*field;
  }
  return found;
}

const json* find_field(const json& object, const std::string& path) {
  if (const json* whole = find_key(object, path)) return whole;
  for (std::size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    const json* outer = find_key(object, path.substr(0, dot));
    if (const json* inner = outer == nullptr ? nullptr : find_field(*outer, path.substr(dot + 1))) return inner;
  }
  return nullptr;
}

/// Fractions are left out, since the parser does not keep their digits as they were written. pandas writes 1 as 1.0
/// in a column that has a missing value.
std::optional<std::string> text_of(const json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (const double number = value.is_number_float() ? value.get<double>() : 0.5;
      std::abs(number) < 0x1p53 && number == std::trunc(number))
    return std::to_string(static_cast<std::int64_t>(number));
  return value.is_number_integer() || value.is_boolean() ? std::optional(value.dump()) : std::nullopt;
}

std::string require_text(const json& value, const std::string& field) {
  if (auto text = text_of(value)) return std::move(*text);
  const std::string way_on =
      value.is_object() && !value.empty() ? fmt::format("; '{}.{}' reaches into it", field, value.begin().key()) : "";
  throw InputError(fmt::format("the field '{}' is no string or whole number{}", field, way_on));
}

std::string unknown_field(const json& record, const std::string& name) {
  Names fields;
  for (const auto& field : record.items()) fields.push_back(field.key());
  return unknown_name("field", name, fields);
}

void parse_line(std::string_view line, std::size_t number, const ColumnFormat& format, ParsedBlock& parsed) {
  const json record = parse_object(line);
  const json* value = find_field(record, format.column);
  const std::string_view text = value != nullptr ? parsed.keep(require_text(*value, format.column)) : "";
  if (!format.id_column.empty()) {
    const json* id = find_field(record, format.id_column);
    if (id == nullptr) throw InputError(unknown_field(record, format.id_column));
    parsed.ids.push_back(parsed.keep(require_text(*id, format.id_column)));
  }
  if (format.lists_others) {
    for (auto field = record.cbegin(); field != record.cend(); ++field) {
      if (&*field != value)
        parsed.others.push_back({parsed.keep(field.key()), parsed.keep(text_of(*field).value_or(""))});
    }
    parsed.other_ends.push_back(parsed.others.size());
  }
  if (value == nullptr) {
    parsed.add_oddity(ParsedBlock::Oddity::Kind::missing_field, number,
                      parsed.oddities.empty() ? parsed.keep(unknown_field(record, format.column)) : "");
  }
  parsed.add_row(number, text);
}

}  // namespace

void parse_json_lines(const Block& block, const std::string& file, const ColumnFormat& format, ParsedBlock& parsed) {
  std::string_view rest = block.text;
  for (std::size_t number = block.first_line; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    try {
      if (line.find_first_not_of(" \t") != std::string::npos) parse_line(line, number, format, parsed);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", file, number, error.what()));
    }
  }
}

}  // namespace breakeven::datasets

#include "datasets/flags.hpp"

#include <fmt/format.h>

#include <array>

#include "datasets/io/input.hpp"
#include "harness/measure/description.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven::datasets {
namespace {

using Kind = InputFlags::Kind;
using Values = InputFlags::Values;

struct ValueFlag {
  Kind kind;
  const char* flag;
  const char* axis;
  std::string Values::*value;
  const char* value_name;
  const char* help;
};

constexpr auto value_flags = std::to_array<ValueFlag>(
    {{Kind::column, "--column", "field", &Values::column, "COLUMN",
      "A table's column, by name (with a header) or by number from 1 (without), or a field of JSON Lines"},
     {Kind::corpus, "--id-column", "id_field", &Values::id_column, "COLUMN",
      "A column or field that names the documents"},
     {Kind::corpus, "--first-id", "first_id", &Values::first_id, "N",
      "The number of the first line or row (default: 1)"},
     {Kind::column, "--separator", "separator", &Values::separator, "CHARACTER",
      "A table's separator, 'tab' or 'none' (default: tab in a .tsv file, and else the one that fits)"},
     {Kind::column, "--quote", "quote", &Values::quote, "CHARACTER",
      "What encloses a table's cells, or 'none' (default: \")"},
     {Kind::column, "--header-line", "header_line", &Values::header_line, "N",
      "The line of a table's header, or 0 for none, if it cannot be told from a title"},
     {Kind::column, "--blank-lines", "blank_lines", &Values::blank_lines, "NAME",
      "Of a one-column table, and rows of separators alone: keep them as empty values, or skip them"},
     {Kind::text, "--encoding", "encoding", &Values::encoding, "NAME",
      "The encoding of text without a byte order mark (default: that of an XML declaration, or else UTF-8)"},
     {Kind::text, "--encoding-errors", "encoding_errors", &Values::encoding_errors, "NAME",
      "For bytes that are no character: strict refuses them (the default), and replace writes U+FFFD and counts "
      "them"}});

/// A flag without a value, and the word axis that stands for it.
struct Switch {
  const char* flag;
  const char* axis;
  const char* off;
  const char* on;
  bool Values::*value;
  const char* help;
};

/// All are for a corpus.
constexpr auto switches =
    std::to_array<Switch>({{"--lines", "split", "files", "lines", &Values::lines, "Each line is a document"},
                           {"--allow-uncut", "uncut", "refuse", "allow", &Values::allow_uncut,
                            "Take Chinese, Japanese or Thai that has not been cut into words"}});

char parse_character(const char* flag, const std::string& text, char none) {
  if (text == "none") return none;
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() > 1 || text == "\n" || text == "\r")
    throw InputError(fmt::format("{} takes one ASCII character, 'tab' or 'none', not '{}'", flag, text));
  return text.front();
}

}  // namespace

InputFlags::InputFlags(Kind kind, const Case& c) : kind_(kind) {
  for (const ValueFlag& each : value_flags) {
    if (each.kind <= kind) values_.*each.value = c.word(each.axis);
  }
  for (const Switch& each : switches) values_.*each.value = kind == Kind::corpus && c.word(each.axis) == each.on;
}

std::vector<Option> InputFlags::options() {
  std::vector<Option> all;
  for (const Switch& each : switches) {
    if (kind_ == Kind::corpus) all.push_back({each.flag, &(values_.*each.value), each.help});
  }
  for (const ValueFlag& each : value_flags) {
    if (each.kind <= kind_) all.push_back({each.flag, &(values_.*each.value), each.help, each.value_name});
  }
  return all;
}

void InputFlags::insert_before(std::string_view flag, std::vector<Option>& others) {
  const std::vector<Option> own = options();
  others.insert(std::ranges::find(others, flag, &Option::name), own.begin(), own.end());
}

std::vector<Axis> InputFlags::with_axes(Kind kind, std::vector<Axis> all) {
  constexpr Axis::Role role = Axis::Role::user_input;
  for (const Switch& each : switches) {
    const std::string help = fmt::format("with --input: {} is the tool's {}", each.on, each.flag);
    if (kind == Kind::corpus)
      all.push_back({each.axis, help, Axis::Kind::word, {each.off}, role, 0, 0, {each.off, each.on}});
  }
  for (const ValueFlag& each : value_flags) {
    const std::string help = fmt::format("with --input: as the tool's {}", each.flag);
    if (each.kind <= kind) all.push_back({each.axis, help, Axis::Kind::text, {""}, role});
  }
  all.push_back(reads_axis());
  return all;
}

Names InputFlags::arguments(const std::string& path) const {
  Names all{std::filesystem::absolute(path)};
  for (const Switch& each : switches) {
    if (values_.*each.value) all.emplace_back(each.flag);
  }
  for (const ValueFlag& each : value_flags) {
    if (!(values_.*each.value).empty()) all.insert(all.end(), {each.flag, values_.*each.value});
  }
  return all;
}

bool InputFlags::reads_plain_text(const std::string& path) const {
  return first_given().empty() && is_plain_file(path);
}

std::string InputFlags::first_given() const {
  const auto* given =
      std::ranges::find_if(value_flags, [&](const ValueFlag& each) { return !(values_.*each.value).empty(); });
  return given == value_flags.end() ? "" : given->flag;
}

Encoding InputFlags::encoding() const {
  // An unknown encoding is refused before anything is read.
  if (!values_.encoding.empty()) const Converter converter(values_.encoding);
  const std::string errors = values_.encoding_errors.empty() ? "strict" : values_.encoding_errors;
  return {values_.encoding, index_of("value of --encoding-errors", errors, {"strict", "replace"}) == 1};
}

ColumnFormat InputFlags::column_format() const {
  const auto is_given = [&](const char* flag, const std::string& value) {
    if (!value.empty() && values_.column.empty()) throw InputError(fmt::format("{} needs --column", flag));
    return !value.empty();
  };
  ColumnFormat format{values_.column};
  if (is_given("--id-column", values_.id_column)) format.id_column = values_.id_column;
  if (is_given("--separator", values_.separator))
    format.separator = parse_character("--separator", values_.separator, Dialect::no_separator);
  if (is_given("--header-line", values_.header_line))
    format.header_line = parse_count("--header-line", values_.header_line, 0, 1e9);
  if (is_given("--blank-lines", values_.blank_lines)) {
    const bool keeps = index_of("value of --blank-lines", values_.blank_lines, {"skip", "keep"}) == 1;
    format.blank_lines = keeps ? BlankLines::kept : BlankLines::skipped;
  }
  // Links have quotes too, so this needs no column.
  if (!values_.quote.empty()) format.quote = parse_character("--quote", values_.quote, Dialect::no_quote);
  if (format.separator == format.quote.value_or('"'))
    throw InputError("--separator and --quote name the same character");
  return format;
}

DocumentFormat InputFlags::document_format() const {
  DocumentFormat format{values_.lines, column_format(), encoding(), {}, values_.allow_uncut};
  if (format.lines && !format.table.column.empty())
    throw InputError("a corpus is read by lines or by a column, not both");
  if (values_.first_id.empty()) return format;
  if (!format.splits_files()) throw InputError("--first-id needs --lines or --column");
  if (!values_.id_column.empty())
    throw InputError("--first-id and --id-column both name the documents: give one of them");
  format.first_id = parse_count("--first-id", values_.first_id, 0, 0x1p52);
  return format;
}

std::string with_flags_as_axes(std::string message) {
  // A flag that is followed by one of these has its value with it.
  constexpr std::array values{"replace", "none", "keep", "skip"};
  message.insert(0, " ");  // a flag is known by the space before it
  const auto respell = [&](const std::string& flag, const std::string& setting) {
    for (std::size_t at = 0; (at = message.find(" " + flag, at)) != std::string::npos; ++at) {
      std::string_view rest = std::string_view(message).substr(at + 1 + flag.size());
      if (rest.starts_with('-')) continue;
      const bool has_value =
          rest.size() > 1 && rest[0] == ' ' &&
          (flag == "--id-column" || std::isdigit(rest[1] & 0xff) != 0 ||
           std::ranges::any_of(values, [&](const char* value) { return rest.substr(1).starts_with(value); }));
      message.replace(at + 1, flag.size() + (has_value ? 1 : 0), "--set " + setting);
    }
  };
  for (const ValueFlag& each : value_flags) respell(each.flag, fmt::format("{}=", each.axis));
  for (const Switch& each : switches) respell(each.flag, fmt::format("{}={}", each.axis, each.on));
  respell("--dict-encoding", "dictionary_encoding=");
  respell("--link-columns", "link_columns=");
  // A comma in --set separates two values.
  if (const std::size_t at = message.find(',', message.find("link_columns=")); at != std::string::npos)
    message[at] = ':';
  return message.substr(1);
}

}  // namespace breakeven::datasets

#include "impls/xml/query/query.hpp"

#include <fmt/format.h>

#include <cstring>

#include "datasets/io/unicode.hpp"
#include "harness/store/csv_cell.hpp"

namespace breakeven::xml {
namespace {

Query::Field parse_field(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  if (equals == std::string::npos || name.empty() || contains(name, '['))
    throw InputError(fmt::format("--field takes NAME=PATH, as in title=title or id=@id, not '{}'", text));
  if (datasets::first_invalid_utf8(name) != std::string::npos ||
      std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; }))
    throw InputError("--field: a name must be UTF-8 without control characters");
  return {name, Path(text.substr(equals + 1), Path::Kind::relative)};
}

}  // namespace

Query Query::of_text(const std::string& path, bool as_json) {
  return {path, Path(path, Path::Kind::absolute), as_json ? Format::json_string : Format::text};
}

Query Query::of_records(const std::string& path, const Names& fields, bool as_csv) {
  Query query{path, Path(path, Path::Kind::absolute), as_csv ? Format::csv : Format::json_lines};
  if (query.path.is_of_attributes())
    throw InputError("--records takes a path of elements; an attribute is a field, as in --field id=@id");
  if (fields.empty())
    throw InputError("--records needs at least one --field NAME=PATH; the path . is the record's text");
  for (const std::string& text : fields) {
    const Field& field = query.fields.emplace_back(parse_field(text));
    if (std::ranges::count(query.fields, field.name, &Field::name) > 1)
      throw InputError(fmt::format("two fields are called '{}'", field.name));
  }
  return query;
}

std::string Query::header() const {
  if (format != Format::csv) return "";
  Names cells;
  for (const Field& field : fields) cells.push_back(csv_cell(field.name));
  return join(cells, ",") + "\n";
}

Names Query::names_with_text() const {
  Names names = path.names_in_predicates();
  if (fields.empty() && !path.is_of_attributes()) names.push_back(path.last_name());
  for (const Field& field : fields) {
    std::ranges::move(field.path.names_in_predicates(), std::back_inserter(names));
    const std::string last = field.path.last_name();
    if (!field.path.is_of_attributes()) names.push_back(last.empty() ? path.last_name() : last);
  }
  return names;
}

std::optional<std::string_view> take_cell(std::string_view& cells) {
  std::uint64_t size = 0;
  std::memcpy(&size, cells.data(), sizeof size);
  cells.remove_prefix(sizeof size);
  if (size == Query::null_cell) return std::nullopt;
  return std::exchange(cells, cells.substr(size)).substr(0, size);
}

/// Visits the matches at and below the element `from`, whose state is given, in document order, until `visit` returns
/// false.
template <class Visit>
void SubtreeQuery::for_each_match(const Path& path, std::size_t from, Path::State state,
                                  std::vector<Path::State>& states, const Visit& visit) {
  for (std::size_t place = from; place < ends_[from]; place = state == 0 ? ends_[place] : place + 1) {
    if (place > from) state = enter(path, states[parent_of(place)], place);
    states[place] = state;
    if (path.selects_element(state) && !visit(Match{place, nullptr})) return;
    if (!path.may_select_attributes(state)) continue;
    for (const Attribute& attribute : part_->tree.attributes_of(element(place))) {
      if (path.selects_attribute(part_->piece.slice(attribute.name, attribute.name_size)) &&
          !visit(Match{place, &attribute}))
        return;
    }
  }
}

/// Calls `take(offset, size, span)` for each stretch of the match's text.
template <class Take>
void SubtreeQuery::for_each_stretch(Match match, const Take& take) {
  if (match.attribute != nullptr) return take(match.attribute->value, match.attribute->value_size, Span::value);
  ContentReader reader;
  std::size_t next = match.element + 1;
  for (std::size_t depth = reader.enter(*part_, element(match.element)) ? 1 : 0; depth > 0;) {
    const bool has_next = next < ends_[match.element];
    if (reader.read_past_end_tag(*part_, has_next ? element(next).offset : part_->piece.end(), take) || !has_next) {
      --depth;
    } else if (reader.enter(*part_, element(next++))) {
      ++depth;
    }
  }
}

Path::State SubtreeQuery::enter(const Path& path, Path::State parent, std::size_t place) {
  return path.enter(parent, part_->piece.name_of(element(place)), [&](const Predicate& predicate) {
    if (predicate.of == Predicate::Of::attribute) return decoder_.has_attribute(*part_, element(place), predicate);
    if (predicate.of == Predicate::Of::self) return has_text(place, predicate.value);
    for (std::size_t child = place + 1; child < ends_[place]; child = ends_[child]) {
      if (matches_name(predicate.name, part_->piece.name_of(element(child))) && has_text(child, predicate.value))
        return true;
    }
    return false;
  });
}

bool SubtreeQuery::has_text(std::size_t place, const std::optional<std::string>& wanted) {
  if (!wanted) return true;
  text_.clear();
  for_each_stretch({place, nullptr}, [&](std::uint64_t offset, std::size_t size, Span span) {
    if (text_.size() <= wanted->size()) decoder_.append(*part_, offset, size, span, text_);
  });
  return text_ == *wanted;
}

void SubtreeQuery::answer(const Part& part, const Subtree& subtree, std::string& lines,
                          const std::function<void()>& after_line) {
  part_ = &part;
  first_ = subtree.first;
  const std::size_t size = subtree.end - subtree.first;
  ends_.assign(size, 0);
  for (std::size_t place = size; place-- > 0;) {
    ends_[place] = std::max(ends_[place], place + 1);
    if (place > 0) ends_[parent_of(place)] = std::max(ends_[parent_of(place)], ends_[place]);
  }
  record_states_.resize(size);
  field_states_.resize(size);
  for_each_match(query_->path, 0, enter(query_->path, subtree.parent_state, 0), record_states_, [&](Match match) {
    const std::size_t whole_lines = lines.size();
    try {
      append_line(match, lines);
    } catch (const Fault&) {
      lines.resize(whole_lines);
      throw;
    }
    if (after_line) after_line();
    return true;
  });
}

void SubtreeQuery::append_line(Match match, std::string& lines) {
  if (query_->format == Query::Format::cells) {
    for (const Query::Field& field : query_->fields) append_cell(match_of(field, match.element), lines);
    return;
  }
  if (query_->format == Query::Format::text) append_text(match, lines);
  if (query_->format == Query::Format::json_string) append_json_string(match, lines);
  const bool is_json = query_->format == Query::Format::json_lines;
  for (const Query::Field& field : query_->fields) {
    if (&field != query_->fields.data()) {
      lines += ',';
    } else if (is_json) {
      lines += '{';
    }
    append_field(field, match.element, lines);
  }
  lines += is_json ? "}\n" : "\n";
}

std::optional<SubtreeQuery::Match> SubtreeQuery::match_of(const Query::Field& field, std::size_t record) {
  std::optional<Match> found;
  for_each_match(field.path, record, Path::start, field_states_, [&](Match match) {
    found = match;
    return field.takes_last;
  });
  if (found && !*field.was_found) *field.was_found = true;
  return found;
}

void SubtreeQuery::append_cell(std::optional<Match> match, std::string& cells) {
  std::uint64_t size = Query::null_cell;
  const std::size_t start = cells.size();
  cells.append(sizeof size, '\0');
  if (match) {
    append_text(*match, cells);
    size = cells.size() - start - sizeof size;
  }
  std::memcpy(&cells[start], &size, sizeof size);
}

void SubtreeQuery::append_field(const Query::Field& field, std::size_t record, std::string& lines) {
  const std::optional<Match> first = match_of(field, record);
  if (query_->format == Query::Format::json_lines) {
    lines += '"';
    append_escaped(field.name, lines);
    lines += "\":";
    return first ? append_json_string(*first, lines) : void(lines += "null");
  }
  text_.clear();
  if (first) append_text(*first, text_);
  // Quotes tell empty text from null. In a table of one column, a null needs them too, or its line would be blank.
  text_.empty() && (first || query_->fields.size() == 1) ? void(lines += "\"\"") : append_csv_cell(text_, lines);
}

void SubtreeQuery::append_text(Match match, std::string& text) {
  for_each_stretch(match, [&](std::uint64_t offset, std::size_t size, Span span) {
    decoder_.append(*part_, offset, size, span, text);
  });
}

void SubtreeQuery::append_json_string(Match match, std::string& json) {
  json += '"';
  for_each_stretch(match, [&](std::uint64_t offset, std::size_t size, Span span) {
    decoder_.append_json(*part_, offset, size, span, json);
  });
  json += '"';
}

}  // namespace breakeven::xml

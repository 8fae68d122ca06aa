#pragma once

#include <atomic>
#include <memory>

#include "harness/runtime/names.hpp"
#include "impls/xml/query/content.hpp"

namespace breakeven::xml {

/// What --select or --records asks for.
struct Query {
  /// The first two print a match's text, and the others its fields. `cells` is for programs: each field is its size
  /// in eight bytes, or `null_cell`, and then its text. No line feed ends a record.
  enum class Format { text, json_string, json_lines, csv, cells };
  static constexpr std::uint64_t null_cell = ~std::uint64_t{0};

  struct Field {
    std::string name;
    Path path;
    /// Of several matches, it has the last one, and not the first.
    bool takes_last = false;
    /// Whether any record has had it. Copies of the query share this.
    std::shared_ptr<std::atomic<bool>> was_found = std::make_shared<std::atomic<bool>>(false);
  };

  /// These throw an InputError for a path or a field that they do not understand. A field is NAME=PATH.
  static Query of_text(const std::string& path, bool as_json);
  static Query of_records(const std::string& path, const Names& fields, bool as_csv);

  /// What is printed before the first match.
  std::string header() const;

  /// Returns names, which may include `*`, such that all text that the query prints or tests is within such an element.
  Names names_with_text() const;

  std::string path_text;
  Path path;
  Format format;
  std::vector<Field> fields;
};

/// Takes the first field off text in the format `cells`.
std::optional<std::string_view> take_cell(std::string_view& cells);

/// An element with all that it holds, which starts at a match or at an element whose predicate needs its content. Its
/// elements are those from `first` to `end` of a part's tree.
struct Subtree {
  std::size_t first;
  std::size_t end;
  Path::State parent_state;
};

/// Answers a query for subtrees that lie wholly within their parts. It serves one thread.
class alignas(64) SubtreeQuery {
 public:
  explicit SubtreeQuery(const Query& query) : query_(&query) {}

  /// Appends a line for each match, and calls `after_line`, if there is one, after each. A Fault leaves whole lines.
  void answer(const Part& part, const Subtree& subtree, std::string& lines,
              const std::function<void()>& after_line = {});

  const std::string& kept_entity() const { return decoder_.kept_entity(); }

 private:
  /// An element, by its place in the subtree, or one of its attributes.
  struct Match {
    std::size_t element;
    const Attribute* attribute;
  };

  const Element& element(std::size_t place) const { return part_->tree.elements[first_ + place]; }
  std::size_t parent_of(std::size_t place) const { return element(place).parent - part_->tree.first_element - first_; }

  template <class Visit>
  void for_each_match(const Path& path, std::size_t from, Path::State state, std::vector<Path::State>& states,
                      const Visit& visit);
  Path::State enter(const Path& path, Path::State parent, std::size_t place);
  bool has_text(std::size_t place, const std::optional<std::string>& wanted);
  template <class Take>
  void for_each_stretch(Match match, const Take& take);

  void append_line(Match match, std::string& lines);
  std::optional<Match> match_of(const Query::Field& field, std::size_t record);
  void append_cell(std::optional<Match> match, std::string& cells);
  void append_field(const Query::Field& field, std::size_t record, std::string& lines);
  void append_text(Match match, std::string& text);
  void append_json_string(Match match, std::string& json);

  const Query* query_;
  TextDecoder decoder_;
  const Part* part_ = nullptr;
  std::size_t first_ = 0;
  /// For each element, the place after its last descendant.
  std::vector<std::size_t> ends_;
  std::vector<Path::State> record_states_;
  std::vector<Path::State> field_states_;
  std::string text_;
};

}  // namespace breakeven::xml

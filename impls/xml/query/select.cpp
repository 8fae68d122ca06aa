#include "impls/xml/query/select.hpp"

#include <cstring>

#include "impls/xml/query/spill.hpp"

namespace breakeven::xml {
namespace {

/// Prints matches in the order in which they start. The outermost streams, and those within it wait for its end.
class Matches {
 public:
  Matches(bool as_json, TextOutput& printed) : as_json_(as_json), printed_(printed) {}

  void open() {
    if (!std::exchange(has_outer_, true)) return start_line();
    inner_.push_back(bounds_.size());
    bounds_.append(bytes_of_number(text_.size()));
    bounds_.append(bytes_of_number(0));
  }

  void add(std::string_view text) {
    write(text);
    if (!inner_.empty()) text_.append(text);
  }

  void close() {
    if (!inner_.empty()) {
      bounds_.overwrite(inner_.back() + sizeof(std::uint64_t), bytes_of_number(text_.size()));
      return inner_.pop_back();
    }
    has_outer_ = false;
    end_line();
    for (std::uint64_t match = 0; match < bounds_.size(); match += 2 * sizeof(std::uint64_t)) {
      start_line();
      for (std::uint64_t at = number_at(match), end = number_at(match + sizeof(at)); at < end;) {
        const std::string_view text = text_.read(at, end - at);
        write(text);
        at += text.size();
      }
      end_line();
    }
    bounds_.clear();
    text_.clear();
  }

  /// A line that is not finished yet may never be.
  void flush_lines() {
    printed_.write(std::string_view(output_).substr(0, finished_));
    output_.erase(0, std::exchange(finished_, 0));
  }

  bool has_lines = false;

 private:
  static std::string bytes_of_number(std::uint64_t number) {
    return {reinterpret_cast<const char*>(&number), sizeof(number)};
  }

  std::uint64_t number_at(std::uint64_t at) {
    std::uint64_t number = 0;
    std::memcpy(&number, bounds_.read(at, sizeof(number)).data(), sizeof(number));
    return number;
  }

  void start_line() { output_ += as_json_ ? "\"" : ""; }

  void end_line() {
    output_ += as_json_ ? "\"\n" : "\n";
    finished_ = output_.size();
    has_lines = true;
    write("");
  }

  void write(std::string_view text) {
    as_json_ ? append_escaped(text, output_) : void(output_ += text);
    constexpr std::size_t most_held = std::size_t{256} << 10;
    if (output_.size() > most_held) flush_lines();
    if (output_.size() > most_held) printed_.write(std::exchange(output_, {}));
  }

  bool as_json_;
  TextOutput& printed_;
  std::string output_;
  /// The bytes of it that are whole lines.
  std::size_t finished_ = 0;
  bool has_outer_ = false;
  /// Of the inner matches: their text, where each starts and ends in it, and which of those bounds are open.
  Spill text_;
  Spill bounds_;
  std::vector<std::uint64_t> inner_;
};

class StreamingSelection final : public LongSubtreeQuery {
 public:
  StreamingSelection(const Query& query, TextOutput& output)
      : path_(query.path), matches_(query.format == Query::Format::json_string, output) {}

  void add(const Part& part, const Subtree& elements, bool starts, std::uint64_t end) override try {
    if (starts) ancestors_.assign({{part.tree.elements[elements.first].parent, elements.parent_state}});
    reader_.at = part.piece.offset;
    for (std::size_t i = elements.first; i < elements.end; ++i) {
      const Element& element = part.tree.elements[i];
      read_up_to(part, element.offset);
      while (ancestors_.back().id != element.parent) ancestors_.pop_back();
      const Path::State state =
          path_.enter(ancestors_.back().state, part.piece.name_of(element),
                      [&](const Predicate& predicate) { return decoder_.has_attribute(part, element, predicate); });
      ancestors_.push_back({part.tree.first_element + i, state});
      if (path_.may_select_attributes(state)) select_attributes(part, element);
      if (path_.selects_element(state) || !open_.empty()) enter(part, element, path_.selects_element(state));
    }
    read_up_to(part, end);
    has_printed = matches_.has_lines;
    matches_.flush_lines();
  } catch (const Fault&) {
    matches_.flush_lines();
    throw;
  }

  void finish() override {}

  const std::string& kept_entity() const override { return decoder_.kept_entity(); }

 private:
  void select_attributes(const Part& part, const Element& element) {
    for (const Attribute& attribute : part.tree.attributes_of(element)) {
      if (!path_.selects_attribute(part.piece.slice(attribute.name, attribute.name_size))) continue;
      const std::string_view value = decoder_.decode(part, attribute.value, attribute.value_size, Span::value);
      matches_.open();
      matches_.add(value);
      matches_.close();
    }
  }

  void enter(const Part& part, const Element& element, bool is_match) {
    if (is_match) matches_.open();
    open_.push_back(is_match);
    if (!reader_.enter(part, element)) leave();
  }

  void leave() {
    if (open_.back()) matches_.close();
    open_.pop_back();
  }

  void read_up_to(const Part& part, std::uint64_t end) {
    const auto take = [&](std::uint64_t offset, std::size_t size, Span span) {
      matches_.add(decoder_.decode(part, offset, size, span));
    };
    while (!open_.empty() && reader_.read_past_end_tag(part, end, take)) leave();
  }

  struct Ancestor {
    std::uint64_t id;
    Path::State state;
  };

  const Path& path_;
  Matches matches_;
  std::vector<Ancestor> ancestors_;
  /// The open elements from the outermost match on, and whether each is a match.
  std::vector<bool> open_;
  ContentReader reader_;
  TextDecoder decoder_;
};

}  // namespace

std::unique_ptr<LongSubtreeQuery> make_streaming_selection(const Query& query, TextOutput& output) {
  return std::make_unique<StreamingSelection>(query, output);
}

}  // namespace breakeven::xml

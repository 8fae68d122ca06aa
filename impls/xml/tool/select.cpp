// The tree says where a match starts. From there to its end, the text between the elements is read.
#include <cstring>

#include "harness/tool/notes.hpp"
#include "impls/xml/core/outline.hpp"
#include "impls/xml/tool/output.hpp"
#include "impls/xml/tool/path.hpp"
#include "impls/xml/tool/spill.hpp"

namespace breakeven::xml {
namespace {

/// Prints matches in the order in which they start. The outermost streams, and those within it wait for its end.
class Matches {
 public:
  explicit Matches(bool as_json) : as_json_(as_json) {}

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
    print(std::string_view(output_).substr(0, finished_));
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
    if (output_.size() > most_held) print(std::exchange(output_, {}));
  }

  bool as_json_;
  std::string output_;
  /// The bytes of it that are whole lines.
  std::size_t finished_ = 0;
  bool has_outer_ = false;
  /// Of the inner matches: their text, where each starts and ends in it, and which of those bounds are open.
  Spill text_;
  Spill bounds_;
  std::vector<std::uint64_t> inner_;
};

class Selection final : public Printer {
 public:
  Selection(const std::string& path, bool as_json) : path_(path), matches_(as_json) {}

  void add(const Part& part) override try {
    at_ = part.piece.offset;
    std::uint64_t id = part.tree.first_element;
    for (const Element& element : part.tree.elements) {
      read_up_to(part, element.offset);
      while (ancestors_.back().id != element.parent) ancestors_.pop_back();
      const Path::State state = path_.enter(ancestors_.back().state, part.piece.name_of(element));
      ancestors_.push_back({id++, state});
      if (path_.may_select_attributes(state)) select_attributes(part, element);
      if (path_.selects_element(state) || !open_.empty()) enter(part, element, path_.selects_element(state));
    }
    read_up_to(part, part.piece.end());
    kept_entity = decoder_.kept;
    has_printed = matches_.has_lines;
    matches_.flush_lines();
  } catch (const Fault&) {
    matches_.flush_lines();
    throw;
  }

 private:
  void select_attributes(const Part& part, const Element& element) {
    for (const Attribute& attribute : part.tree.attributes_of(element)) {
      if (!path_.selects_attribute(part.piece.slice(attribute.name, attribute.name_size))) continue;
      decode(part, attribute.value, attribute.value_size, Span::value, decoder_, decoded_);
      matches_.open();
      matches_.add(decoded_);
      matches_.close();
    }
  }

  void enter(const Part& part, const Element& element, bool is_match) {
    if (is_match) matches_.open();
    open_.push_back(is_match);
    const auto attributes = part.tree.attributes_of(element);
    at_ = attributes.empty() ? element.offset : attributes.back().value + attributes.back().value_size;
    at_ += rest_of(part).find('>') + 1;
    if (part.piece.slice(at_ - 2, 1) == "/") leave();
  }

  void leave() {
    if (open_.back()) matches_.close();
    open_.pop_back();
  }

  std::string_view rest_of(const Part& part) const { return part.piece.slice(at_, std::string_view::npos); }

  /// Within a match: text, sections and end tags, up to the next start tag.
  void read_up_to(const Part& part, std::uint64_t end) {
    while (!open_.empty() && at_ < end) {
      const std::string_view rest = rest_of(part);
      const std::size_t size =
          std::min(inside_ == Inside::content ? rest.find('<') : rest.find(closer_of(inside_)), rest.size());
      if (size > 0 && (inside_ == Inside::content || inside_ == Inside::cdata)) {
        decode(part, at_, size, inside_ == Inside::cdata ? Span::cdata : Span::text, decoder_, decoded_);
        matches_.add(decoded_);
      }
      at_ += size;
      if (at_ == end) return;
      if (inside_ != Inside::content) {
        at_ += closer_of(std::exchange(inside_, Inside::content)).size();
      } else if (rest[size + 1] == '/') {
        at_ += rest_of(part).find('>') + 1;
        leave();
      } else {
        inside_ = opened_at(reader_of(part.piece), at_ - part.piece.offset);
        at_ += opener_size(inside_);
      }
    }
  }

  struct Ancestor {
    std::uint64_t id;
    Path::State state;
  };

  Path path_;
  Matches matches_;
  std::vector<Ancestor> ancestors_{{no_parent, Path::start}};
  /// The open elements from the outermost match on, and whether each is a match.
  std::vector<bool> open_;
  std::uint64_t at_ = 0;
  Inside inside_ = Inside::content;
  Decoder decoder_;
  std::string decoded_;
};

}  // namespace

std::unique_ptr<Printer> make_selection(const std::string& path, bool as_json) {
  return std::make_unique<Selection>(path, as_json);
}

}  // namespace breakeven::xml

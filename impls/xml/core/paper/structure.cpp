#include "impls/xml/core/paper/structure.hpp"

#include "harness/runtime/parallel.hpp"
#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

/// One reader, with the automaton of the paper's Figure 3 and the stack of its Figure 7.
class Reader {
 public:
  Reader(const Piece& piece, std::size_t task_tags, const TakeTask& take)
      : piece_(piece), bytes_(reader_of(piece)), task_tags_(task_tags), take_(take) {}

  /// Markup that is open at `end` is read to its own end. The paper calls this "broken XML seaming".
  void read(Cursor from, std::uint64_t end) {
    std::size_t at = from.at - piece_.offset;
    if (from.inside != Inside::content) at = skip_section(at, from.inside);
    for (const std::size_t last = end - piece_.offset; at < last && is_well_formed;) {
      while (at < last && piece_.text[at] != '<') ++at;
      if (at == last) break;
      first_markup = std::min(first_markup, piece_.offset + at);
      at = read_markup(at);
    }
    outline.cursor.at = piece_.offset + at;
    for (const Open& open : stack_)
      outline.starts.push_back({piece_.offset + open.start, std::string(name_at(piece_, open.start + 1)), open.id});
    if (!task_.empty()) tasks.push_back(take_(std::move(task_)));
  }

  struct Node {
    std::uint64_t offset;
    std::uint64_t parent;
  };
  std::vector<Node> nodes;
  std::vector<std::size_t> tasks;
  Outline outline;
  std::uint64_t first_markup = ~std::uint64_t{0};
  bool is_well_formed = true;

 private:
  struct Open {
    std::size_t start;
    std::uint64_t id;
  };

  std::size_t skip_section(std::size_t at, Inside inside) {
    const std::string_view closer = closer_of(inside);
    for (; at < piece_.text.size(); ++at) {
      if (matches_at(bytes_, at, closer.data())) return at + closer.size();
    }
    outline.cursor.inside = inside;
    return at;
  }

  /// Returns where content goes on.
  std::size_t read_markup(std::size_t start) {
    const std::uint8_t second = bytes_.byte(start + 1);
    if (second == '/') return close(start);
    if (may_open_section(second)) {
      const Inside inside = opened_at(bytes_, start);
      is_well_formed = inside != Inside::content;
      return is_well_formed ? skip_section(start + opener_size(inside), inside) : start;
    }
    std::size_t at = start + 1;
    for (std::uint8_t quote = 0, byte = second; byte != '>' || quote != 0; byte = bytes_.byte(++at)) {
      if (byte == '<') {
        is_well_formed = false;
        return at;
      }
      if (byte == '"' || byte == '\'') quote = quote == 0 ? byte : quote == byte ? 0 : quote;
    }
    open(start, at + 1);
    return at + 1;
  }

  void open(std::size_t start, std::size_t end) {
    nodes.push_back({piece_.offset + start, stack_.empty() ? ~outline.ends.size() : stack_.back().id});
    outline.peak = std::max(outline.peak, std::ssize(stack_) + 1 - std::ssize(outline.ends));
    if (piece_.text[end - 2] != '/') stack_.push_back({start, outline.elements});
    ++outline.elements;
    task_.push_back({piece_.offset + start, end - start});
    if (task_.size() == task_tags_) tasks.push_back(take_(std::exchange(task_, {})));
  }

  /// The paper pairs tags without looking at their names. They are compared here, so that a mismatch is rejected.
  std::size_t close(std::size_t start) {
    const auto tag = read_tag(bytes_, start, IgnoreAttribute{});
    const std::string_view name = piece_.text.substr(start + 2, tag.name_size);
    is_well_formed = tag.kind == Kind::end && (stack_.empty() || name == name_at(piece_, stack_.back().start + 1));
    if (stack_.empty()) {
      outline.ends.push_back({piece_.offset + start, std::string(name)});
    } else {
      stack_.pop_back();
    }
    return tag.end;
  }

  const Piece& piece_;
  ByteReader bytes_;
  std::size_t task_tags_;
  const TakeTask& take_;
  std::vector<Open> stack_;
  Task task_;
};

}  // namespace

bool FullCheck::accepts(const Piece& piece, Rules rules, const Outline& before) {
  if (!rules.checks) return true;
  Outline outline{.cursor = before.cursor};
  unused_.restart();
  return scanner_->scan(piece, rules, outline, unused_);
}

std::optional<std::vector<std::size_t>> extract_structure(const Piece& piece, const Options& options, Outline& outline,
                                                          Tree& tree, const TakeTask& take) {
  const Cursor first = outline.cursor;
  const std::size_t size = piece.end() - first.at;
  const int threads = options.thread_count();
  const std::size_t chunk_bytes = options.chunk_bytes > 0 ? options.chunk_bytes : size / threads + 1;
  std::vector<std::unique_ptr<Reader>> readers(divide_up(size, chunk_bytes));
  const auto read = [&](std::size_t chunk, Cursor from) {
    const Phase phase(phases::structure, chunk);
    readers[chunk] = std::make_unique<Reader>(piece, options.task_tags, take);
    readers[chunk]->read(from, std::min(first.at + (chunk + 1) * chunk_bytes, piece.end()));
  };
  parallel_for(
      readers.size(), 1,
      [&](std::size_t chunk, std::size_t) { read(chunk, chunk == 0 ? first : Cursor{first.at + chunk * chunk_bytes}); },
      threads);

  const Phase phase(phases::merge);
  std::vector<std::size_t> tasks;
  for (std::size_t chunk = 0; chunk < readers.size() && outline.cursor.at < piece.end(); ++chunk) {
    // The paper's seam fails here: the reader took a `<` within a section for markup.
    if (readers[chunk]->first_markup < outline.cursor.at) read(chunk, outline.cursor);
    Reader& reader = *readers[chunk];
    reader.outline.cursor.at = std::max(reader.outline.cursor.at, outline.cursor.at);
    const Renumbering renumbering(outline, reader.outline);
    if (!reader.is_well_formed || !outline.append(reader.outline)) return std::nullopt;
    Element* element = extend(tree.elements, reader.nodes.size());
    for (const Reader::Node& node : reader.nodes) *element++ = {node.offset, renumbering.parent(node.parent)};
    tasks.insert(tasks.end(), reader.tasks.begin(), reader.tasks.end());
  }
  return tasks;
}

}  // namespace breakeven::xml

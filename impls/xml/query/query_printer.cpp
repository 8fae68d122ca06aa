// One thread walks a part's elements, and finds the outermost subtrees that may hold matches. Threads then answer the
// query for runs of those side by side.
#include <fmt/format.h>

#include "harness/runtime/host/tool_phases.hpp"
#include "impls/xml/core/causes.hpp"
#include "impls/xml/query/printer.hpp"
#include "impls/xml/query/select.hpp"

namespace breakeven::xml {
namespace {

/// Keeps a copy of a subtree until it has ended.
class HeldSubtree final : public LongSubtreeQuery {
 public:
  HeldSubtree(const Query& query, TextOutput& output) : query_(query), output_(output) {}

  void add(const Part& part, const Subtree& elements, bool starts, std::uint64_t end) override {
    const std::span<const Element> some(part.tree.elements.data() + elements.first, elements.end - elements.first);
    if (starts) {
      offset_ = some.front().offset;
      parent_state_ = elements.parent_state;
      keeps_unknown_entities_ = part.keeps_unknown_entities;
      text_.resize(0);
      tree_.restart(part.tree.first_element + elements.first, some.front().first_attribute);
    }
    const std::uint64_t from = offset_ + text_.size();
    text_.append(part.piece.slice(from, end - from));
    tree_.elements.append(some);
    for (const Element& element : some) tree_.attributes.append(part.tree.attributes_of(element));
  }

  void finish() override try {
    constexpr std::size_t most_held_bytes = std::size_t{256} << 10;
    const Part whole{{{text_.data(), text_.size()}, offset_}, tree_, keeps_unknown_entities_};
    query_.answer(whole, {0, tree_.elements.size(), parent_state_}, lines_, [this] {
      has_printed = true;
      if (lines_.size() > most_held_bytes) print_lines();
    });
    print_lines();
  } catch (const Fault&) {
    print_lines();
    throw;
  }

  const std::string& kept_entity() const override { return query_.kept_entity(); }

 private:
  void print_lines() {
    output_.write(lines_);
    lines_.clear();
  }

  SubtreeQuery query_;
  TextOutput& output_;
  HostArray<char> text_;
  std::uint64_t offset_ = 0;
  Tree tree_;
  Path::State parent_state_ = 0;
  bool keeps_unknown_entities_ = false;
  std::string lines_;
};

/// A subtree, or the stretch of it that lies in one part.
struct Stretch {
  Subtree elements;
  /// Its text ends at or before this offset.
  std::uint64_t end = 0;
  bool starts = true;
  bool ends = true;
  /// Matches within matches can print far more text than the subtree has.
  bool is_nested = false;

  bool is_simple() const { return starts && ends && !is_nested; }
};

class SubtreeFinder {
 public:
  explicit SubtreeFinder(const Path& path) : path_(path) {}

  /// The result lasts until the next call.
  std::span<const Stretch> find(const Part& part) {
    const Phase phase(tool_phases::split);
    found_.clear();
    if (root_depth_ > 0) found_.push_back({.elements = {}, .starts = false});
    for (std::size_t i = 0; i < part.tree.elements.size(); ++i) take(part, i);
    if (root_depth_ > 0) look_for_end(part);
    return found_;
  }

  const std::string& kept_entity() const { return decoder_.kept_entity(); }

 private:
  struct OpenElement {
    std::uint64_t id;
    Path::State state;
    bool is_in_match;
  };

  void take(const Part& part, std::size_t i) {
    const Element& element = part.tree.elements[i];
    while (open_.back().id != element.parent) open_.pop_back();
    if (open_.size() <= root_depth_) end_subtree(i, element.offset);

    // Whatever a start tag cannot tell is taken to hold. The query for the subtree judges it again.
    const OpenElement parent = open_.back();
    bool needs_content = false;
    const auto may_hold = [&](const Predicate& predicate) {
      needs_content = needs_content || predicate.of != Predicate::Of::attribute;
      return predicate.of != Predicate::Of::attribute || root_depth_ > 0 ||
             has_attribute(part, element, predicate, needs_content);
    };
    const Path::State state = parent.state == 0 ? 0 : path_.enter(parent.state, part.piece.name_of(element), may_hold);
    const bool is_match = path_.selects_element(state);
    if (root_depth_ == 0 && (is_match || needs_content || path_.may_select_attributes(state))) {
      root_depth_ = open_.size();
      found_.push_back({{i, i, parent.state}});
    }
    if (is_match && parent.is_in_match) found_.back().is_nested = true;
    open_.push_back({part.tree.first_element + i, state, is_match || parent.is_in_match});
  }

  /// A fault in a value is left to the query for the subtree, which reports it after the matches before it.
  bool has_attribute(const Part& part, const Element& element, const Predicate& predicate, bool& is_left) try {
    return decoder_.has_attribute(part, element, predicate);
  } catch (const Fault&) {
    return is_left = true;
  }

  void end_subtree(std::size_t end_element, std::uint64_t end_offset) {
    found_.back().elements.end = end_element;
    found_.back().end = end_offset;
    root_depth_ = 0;
  }

  /// No later element shows whether the last subtree ends in this part, so the end tags after its last start tag do.
  void look_for_end(const Part& part) {
    const std::size_t elements = part.tree.elements.size();
    reader_.at = part.piece.offset;
    if (elements > 0) {
      const bool is_open = reader_.enter(part, part.tree.elements[elements - 1]);
      unclosed_ = open_.size() - root_depth_ - (is_open ? 0 : 1);
    }
    while (unclosed_ > 0 && reader_.read_past_end_tag(part, part.piece.end(), [](auto...) {})) --unclosed_;
    const std::size_t depth = root_depth_;
    end_subtree(elements, unclosed_ == 0 ? reader_.at : part.piece.end());
    found_.back().ends = unclosed_ == 0;
    if (unclosed_ > 0) root_depth_ = depth;
  }

  const Path& path_;
  TextDecoder decoder_;
  std::vector<OpenElement> open_{{no_parent, Path::start, false}};
  /// Where the open subtree's root is among those, or zero if none is open.
  std::size_t root_depth_ = 0;
  /// The open subtree's elements whose end tags are still to come at the end of a part.
  std::size_t unclosed_ = 0;
  ContentReader reader_;
  std::vector<Stretch> found_;
};

class QueryPrinter final : public Printer {
 public:
  QueryPrinter(Query query, TextOutput::Write write, int threads)
      : Printer(std::move(write), threads), query_(std::move(query)) {
    const bool streams = query_.fields.empty() && !query_.path.looks_ahead();
    long_ = streams ? make_streaming_selection(query_, output_) : std::make_unique<HeldSubtree>(query_, output_);
  }

  void add(const Part& part) override {
    if (!std::exchange(has_started_, true)) output_.write(query_.header());
    const std::span<const Stretch> stretches = finder_.find(part);
    note_entity(finder_.kept_entity());
    cut_into_runs(part, stretches);
    const std::span<std::string> texts = output_.format(runs_.size(), [&](std::size_t run, std::string& lines) {
      lines.clear();
      try {
        for (const Stretch& stretch : runs_[run].stretches) {
          if (stretch.is_simple()) queries_[run].answer(part, stretch.elements, lines);
        }
      } catch (const Fault&) {
        runs_[run].fault = std::current_exception();
      }
    });
    std::size_t sent = 0;
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      has_printed_ = has_printed_ || !texts[run].empty();
      note_entity(queries_[run].kept_entity());
      const Stretch& stretch = runs_[run].stretches.front();
      if (stretch.is_simple() && !runs_[run].fault) continue;
      output_.send(run + 1 - std::exchange(sent, run + 1));
      if (runs_[run].fault) std::rethrow_exception(runs_[run].fault);
      long_->add(part, stretch.elements, stretch.starts, stretch.end);
      if (stretch.ends) long_->finish();
      has_printed_ = has_printed_ || long_->has_printed;
      note_entity(long_->kept_entity());
    }
    output_.send(runs_.size() - sent);
  }

  Names notes() const override {
    Names all = notes_on_missing(query_, has_printed_);
    std::ranges::move(entity_notes(), std::back_inserter(all));
    return all;
  }

 private:
  /// Simple subtrees that one thread takes together, or else a single other one.
  struct Run {
    std::span<const Stretch> stretches;
    std::exception_ptr fault;
  };

  void cut_into_runs(const Part& part, std::span<const Stretch> stretches) {
    constexpr std::size_t run_bytes = std::size_t{64} << 10;
    runs_.clear();
    for (; !stretches.empty(); stretches = stretches.subspan(runs_.back().stretches.size())) {
      std::size_t count = 1;
      if (stretches[0].is_simple()) {
        const std::uint64_t limit = part.tree.elements[stretches[0].elements.first].offset + run_bytes;
        while (count < stretches.size() && stretches[count].is_simple() && stretches[count].end <= limit) ++count;
      }
      runs_.push_back({stretches.first(count)});
    }
    if (queries_.size() < runs_.size()) queries_.resize(runs_.size(), SubtreeQuery(query_));
  }

  Query query_;
  SubtreeFinder finder_{query_.path};
  std::unique_ptr<LongSubtreeQuery> long_;
  std::vector<Run> runs_;
  std::vector<SubtreeQuery> queries_;
  bool has_started_ = false;
  bool has_printed_ = false;
};

}  // namespace

Names notes_on_missing(const Query& query, bool has_matched) {
  if (!has_matched) return {"nothing matches " + query.path_text};
  Names notes;
  for (const Query::Field& field : query.fields) {
    if (!*field.was_found) notes.push_back(fmt::format("the field '{}' is null in every record", field.name));
  }
  return notes;
}

Names Printer::entity_notes() const {
  if (kept_entity_.empty()) return {};
  return {fmt::format("references such as &{}; are kept as written: external DTDs and entities are never read",
                      abbreviated(kept_entity_))};
}

std::size_t depth_of_first_subtree(const Path& path, std::string_view nested_elements) {
  SubtreeFinder finder(path);
  std::size_t depth = SIZE_MAX;
  Parser({.checks = false}).stream(source_of(nested_elements), [&](const Part& part) {
    const std::span<const Stretch> found = depth == SIZE_MAX ? finder.find(part) : std::span<const Stretch>();
    if (!found.empty()) depth = part.tree.first_element + found.front().elements.first;
  });
  return depth;
}

std::unique_ptr<Printer> make_query_printer(Query query, TextOutput::Write write, int threads) {
  return std::make_unique<QueryPrinter>(std::move(query), std::move(write), threads);
}

}  // namespace breakeven::xml

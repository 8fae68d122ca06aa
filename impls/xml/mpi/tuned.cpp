// Each rank streams its own byte range through a tuned scanner. Only the outlines travel.
#include "harness/mpi/message.hpp"
#include "impls/xml/core/document.hpp"
#include "impls/xml/core/phases.hpp"
#include "impls/xml/core/pieces.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/mpi/excerpt.hpp"
#include "impls/xml/mpi/paper.hpp"

namespace breakeven::xml {

// What travels of each type. See harness/mpi/message.hpp.
auto members_of(MaybeConst<UnresolvedTag> auto& tag) { return std::tie(tag.offset, tag.name, tag.id); }

auto members_of(MaybeConst<Outline> auto& outline) {
  return std::tie(outline.cursor, outline.ends, outline.starts, outline.elements, outline.attributes, outline.peak,
                  outline.emptied_at);
}

auto members_of(MaybeConst<Tree> auto& tree) {
  return std::tie(tree.elements, tree.attributes, tree.first_element, tree.first_attribute);
}

auto members_of(MaybeConst<Seam> auto& seam) { return std::tie(seam.cursor, seam.start_tags, seam.end_tags); }

namespace {

/// The first `<` from `at` on, or the end. Ranges are cut there, because that splits no tag, character or reference.
std::uint64_t next_open_bracket(const Source& source, std::uint64_t at) {
  source.read_blocks(at, [&](std::string_view block, bool) {
    const std::size_t found = block.find('<');
    at += std::min(found, block.size());
    return found == std::string_view::npos;
  });
  return at;
}

/// What a rank has found in its range of bytes.
struct Range {
  /// The state in which the range starts. It is a guess until the rank before has confirmed it.
  Inside entry = Inside::content;
  bool is_well_formed = false;
  Outline outline;
};

class RangeCluster final : public Cluster {
 public:
  RangeCluster(const World& world, const Options& options)
      : world_(world), scanner_(make_scanner(options)), checks_(options.checks) {}

  Summary parse(const Source& source, bool keeps) override {
    return parse_or_explain(source, keeps, {}).value_or(Summary());
  }

  Tree gather() override {
    Tree whole;
    if (world_.rank() > 0) {
      world_.send(0, pack(tree_));
      return whole;
    }
    Tree received;
    for (int rank = 0; rank < world_.size(); ++rank) {
      if (rank > 0) unpack(world_.receive(rank).second, received);
      const Tree& part = rank > 0 ? received : tree_;
      std::copy(part.elements.begin(), part.elements.end(), extend(whole.elements, part.elements.size()));
      std::copy(part.attributes.begin(), part.attributes.end(), extend(whole.attributes, part.attributes.size()));
    }
    return whole;
  }

  void poison() override { xml::poison(tree_); }

  /// The first pass gives each rank its ids. In the second it hands its elements to rank 0, a piece at a time.
  Summary visit(const Source& source, const Visit& visit) override {
    const std::optional<Summary> summary = parse_or_explain(source, false, visit);
    if (!summary) return {};
    if (world_.rank() > 0) {
      scan(source, before_, false, [&](const Piece& piece) { world_.send(0, pack(piece.offset, piece.end(), tree_)); });
      world_.send(0, "");
      return *summary;
    }
    // After a fault the pieces are still taken, because their senders wait for that.
    std::optional<Fault> first_fault;
    const auto show = [&](const Piece& piece) {
      try {
        if (!first_fault) visit({piece, tree_, prolog_.dtd.keeps_unknown_entities()});
      } catch (const Fault& fault) {
        first_fault = fault;
      }
    };
    tree_.restart();
    Document document = open_root(source, tree_);
    show({source.read_range(prolog_.root, prolog_.root_end), prolog_.root});
    scan(source, document.outline, false, show);
    for (int rank = 1; rank < world_.size(); ++rank) {
      for (std::string message; !(message = world_.receive(rank).second).empty();) {
        std::uint64_t first = 0;
        std::uint64_t end = 0;
        unpack(message, first, end, tree_);
        show({source.read_range(first, end), first});
      }
    }
    if (first_fault) throw source.locate(*first_fault);
    return *summary;
  }

  Feed excerpt(const Source& source, const FindWhole& find_whole) override {
    // The declaration lets references to entities stand that the document's own DTD might declare.
    const std::string doctype = prolog_.dtd.keeps_unknown_entities() ? "<!DOCTYPE any SYSTEM \"unread\">" : "";
    const auto find = [&](std::string_view nested) { return find_whole(doctype + std::string(nested)); };
    const Seam first = world_.rank() == 0 ? Seam{{prolog_.root}} : seam_after(source, before_, from_own_, find);
    if (world_.rank() > 0) world_.send(world_.rank() - 1, pack(first));
    Seam end{{source.size}};
    if (world_.rank() + 1 < world_.size()) unpack(world_.receive(world_.rank() + 1).second, end);
    return first.cursor.at == end.cursor.at ? Feed() : excerpt_between(source, doctype, first, end);
  }

 private:
  /// For a flawed document rank 0 throws, and the others get nothing.
  std::optional<Summary> parse_or_explain(const Source& source, bool keeps, const Visit& visit) {
    try {
      if (auto summary = parse_ranges(source, keeps)) return summary;
    } catch (const Fault&) {
      // All ranks read the prolog and the epilog, so all have met this fault.
    } catch (const SyntaxError&) {
      // Likewise.
    }
    if (world_.rank() > 0) return std::nullopt;
    // Finding the fault's line means reading from the start anyway, so rank 0 parses alone, which throws.
    Parser({.checks = checks_}).stream(source, visit);
    throw std::logic_error("the ranks rejected a document that one process accepts");
  }

  Document open_root(const Source& source, Tree& tree) const {
    Document document(prolog_.root, prolog_.rules(checks_));
    document.open({source.read_range(prolog_.root, prolog_.root_end), prolog_.root}, tree);
    return document;
  }

  /// Parses from the outline's cursor to the end of this rank's range. Returns false if the text breaks the rules.
  bool scan(const Source& source, Outline& outline, bool keeps, const Pieces::TakePiece& take = {}) {
    struct Flawed {};
    Pieces pieces(buffers_, *scanner_, outline.cursor, [&](const Piece& piece) {
      if (!keeps) tree_.restart(outline.elements, outline.attributes);
      if (!scanner_->scan(piece, prolog_.rules(checks_), outline, tree_)) throw Flawed();
      if (take) take(piece);
    });
    try {
      pieces.add(source, end_);
      pieces.finish(end_ == source.size);
    } catch (const Flawed&) {
      return false;
    }
    return true;
  }

  std::optional<Summary> parse_ranges(const Source& source, bool keeps) {
    prolog_ = read_prolog(source);
    tree_.restart();
    Document document = open_root(source, tree_);
    const std::uint64_t body = document.outline.starts.empty() ? 0 : source.size - prolog_.root_end;
    const auto start_of = [&](int rank) {
      const std::uint64_t even =
          prolog_.root_end + static_cast<std::uint64_t>(__uint128_t{body} * rank / world_.size());
      return rank == 0 || body == 0 ? even : next_open_bracket(source, even);
    };
    end_ = start_of(world_.rank() + 1);

    // Rank 0 goes on from the root, and the others start afresh.
    const Outline start = world_.rank() == 0 ? document.outline : Outline{.cursor = {start_of(world_.rank())}};
    const std::vector<Range> ranges = agree_on_ranges([&](Inside entry) {
      if (world_.rank() > 0) tree_.restart();
      Range range{entry, false, start};
      range.outline.cursor.inside = entry;
      range.is_well_formed = scan(source, range.outline, keeps);
      return range;
    });
    if (ranges.empty()) return std::nullopt;

    const Phase phase(phases::merge);
    document.outline = ranges.front().outline;
    from_own_.clear();
    for (int rank = 1; rank < world_.size(); ++rank) {
      if (rank == world_.rank()) before_ = document.outline;
      if (rank >= world_.rank()) from_own_.push_back(ranges[rank].outline);
      if (!document.outline.append(ranges[rank].outline)) return std::nullopt;
    }
    if (keeps && world_.rank() > 0) {
      const Renumbering renumbering(before_, ranges[world_.rank()].outline);
      for (Element& element : tree_.elements) element = renumbering(element);
    }

    document.rewind_to_epilog();
    Pieces epilog(buffers_, *scanner_, document.outline.cursor,
                  [&](const Piece& piece) { document.add_epilog(piece); });
    epilog.add(source, source.size);
    epilog.finish();
    return document.finish();
  }

  /// A rank whose range starts within a section learns so from the rank before, and reads it again. Returns all
  /// ranges once their states fit together, or none if one has a flaw.
  std::vector<Range> agree_on_ranges(const std::function<Range(Inside)>& read) const {
    std::vector<Range> ranges(world_.size());
    for (Range own = read(Inside::content);;) {
      const std::vector<std::string> messages = world_.exchange(pack(own.entry, own.is_well_formed, own.outline));
      for (int rank = 0; rank < world_.size(); ++rank)
        unpack(messages[rank], ranges[rank].entry, ranges[rank].is_well_formed, ranges[rank].outline);
      const auto exit_before = [&](int rank) {
        return rank == 0 ? Inside::content : ranges[rank - 1].outline.cursor.inside;
      };
      int settled = 0;
      for (; settled < world_.size() && ranges[settled].entry == exit_before(settled); ++settled) {
        if (!ranges[settled].is_well_formed) return {};
      }
      if (settled == world_.size()) return ranges;

      // A later rank need not wait for its turn: one that met a flaw most likely started within a section.
      const int rank = world_.rank();
      if (rank < settled) continue;
      if (ranges[rank - 1].is_well_formed && own.entry != exit_before(rank)) {
        own = read(exit_before(rank));
      } else if (!own.is_well_formed) {
        own = read(own.entry == Inside::cdata ? Inside::comment : Inside::cdata);
      }
    }
  }

  const World& world_;
  std::unique_ptr<Scanner> scanner_;
  bool checks_;
  PieceBuffers buffers_;
  Tree tree_;
  Prolog prolog_;
  /// The outline of all text before this rank's range, and the offset at which that range ends.
  Outline before_;
  std::uint64_t end_ = 0;
  /// The outlines of this rank's range and of those after it.
  std::vector<Outline> from_own_;
};

}  // namespace

Feed Cluster::excerpt(const Source& /*source*/, const FindWhole& /*find_whole*/) {
  throw InputError("only under the tuned method does each rank have a share of the text");
}

std::unique_ptr<Cluster> make_cluster(const World& world, const Options& options) {
  if (options.method == Method::paper) return make_paper_cluster(world, options);
  return std::make_unique<RangeCluster>(world, options);
}

}  // namespace breakeven::xml

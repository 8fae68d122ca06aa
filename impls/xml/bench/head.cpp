#include "impls/xml/bench/head.hpp"

#include "datasets/io/head.hpp"
#include "impls/xml/core/document_stream.hpp"

namespace breakeven::xml {

std::string head_of(const Feed& document, std::size_t bytes) {
  std::string text;
  std::vector<UnresolvedTag> open;
  const auto cut_if_enough = [&](const Part& part) {
    std::uint64_t id = part.tree.first_element;
    for (const Element& element : part.tree.elements) {
      while (!open.empty() && open.back().id != element.parent) open.pop_back();
      if (element.offset >= bytes && !open.empty()) {
        text.resize(element.offset);
        throw datasets::Enough();
      }
      open.push_back({element.offset, std::string(part.piece.name_of(element)), id++});
    }
  };
  const Feed kept = [&](const Take& take) {
    document([&](std::string_view block) {
      text += block;
      take(block);
    });
  };

  std::optional<UnexpandedStream> body;
  try {
    stream_feed(kept, [&](const Prolog& prolog, Place place) -> DocumentStream& {
      return body.emplace(prolog.root, place, cut_if_enough).stream;
    });
  } catch (const datasets::Enough&) {
    for (auto tag = open.rbegin(); tag != open.rend(); ++tag) text += "</" + tag->name + ">";
  }
  return text;
}

}  // namespace breakeven::xml

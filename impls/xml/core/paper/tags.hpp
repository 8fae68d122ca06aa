#pragma once

#include "impls/xml/core/paper/structure.hpp"

/// The paper's second stage: the name and the attributes of each tag that the first has located.
namespace breakeven::xml {

struct TagDetail {
  /// Zero if the tag is flawed.
  std::uint32_t name_size;
  std::uint32_t attribute_count;
};

/// What comes of one task.
struct Details {
  std::vector<TagDetail> tags;
  std::vector<Attribute> attributes;

  bool is_well_formed() const;
};

/// The automaton of the paper's Figure 10, on one tag's bytes.
template <class Take>
BREAKEVEN_HOST_DEVICE TagDetail parse_tag(const char* bytes, Location location, const Take& take) {
  std::uint32_t attributes = 0;
  const auto tag = read_tag(ByteReader{bytes, location.size}, 0,
                            [&](const auto& bounds) { take(attributes++, attribute_at(location.offset, bounds)); });
  return {is_flaw(tag.kind) ? 0 : tag.name_size, attributes};
}

class TagParser {
 public:
  virtual ~TagParser() = default;

  /// `text` holds the task's tags. Only the CPU's parser may be called from several threads.
  virtual Details parse(const Piece& text, std::span<const Location> task, std::size_t number) = 0;
};

std::unique_ptr<TagParser> make_tag_parser(const Options& options);
std::unique_ptr<TagParser> make_cuda_tag_parser(unsigned gpu_threads);

/// Completes the elements from `element` on, appends their attributes, and returns the next element.
Element* add_details(const Details& details, Element* element, Tree& tree);

}  // namespace breakeven::xml

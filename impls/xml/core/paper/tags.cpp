#include "impls/xml/core/paper/tags.hpp"

#include <algorithm>

#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

class CpuTagParser final : public TagParser {
 public:
  Details parse(const Piece& text, std::span<const Location> task, std::size_t number) override {
    const Phase phase(phases::tags, number);
    Details details;
    details.tags.reserve(task.size());
    const auto take = [&](std::uint32_t, const Attribute& attribute) { details.attributes.push_back(attribute); };
    for (const Location& tag : task) details.tags.push_back(parse_tag(&text.text[tag.offset - text.offset], tag, take));
    return details;
  }
};

}  // namespace

bool Details::is_well_formed() const {
  return std::none_of(tags.begin(), tags.end(), [](TagDetail tag) { return tag.name_size == 0; });
}

std::unique_ptr<TagParser> make_tag_parser(const Options& options) {
  if (options.backend == Backend::cuda) return make_cuda_tag_parser(options.gpu_threads);
  return std::make_unique<CpuTagParser>();
}

Element* add_details(const Details& details, Element* element, Tree& tree) {
  std::uint64_t attribute = tree.first_attribute + tree.attributes.size();
  for (const auto [name_size, attribute_count] : details.tags) {
    *element = {element->offset, element->parent, attribute, name_size, attribute_count};
    attribute += element++->attribute_count;
  }
  std::copy(details.attributes.begin(), details.attributes.end(), extend(tree.attributes, details.attributes.size()));
  return element;
}

}  // namespace breakeven::xml

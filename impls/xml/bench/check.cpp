#include "impls/xml/bench/check.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::xml {
namespace {

std::string text_of(const Summary& summary) {
  return fmt::format("{} elements, {} attributes and a depth of {}", summary.elements, summary.attributes,
                     summary.max_depth);
}

std::string text_of(const Element& element) {
  return fmt::format("a name of {} bytes at {}, parent {}, {} attributes from {}", element.name_size,
                     element.offset + 1, static_cast<std::int64_t>(element.parent), element.attribute_count,
                     element.first_attribute);
}

std::string text_of(const Attribute& attribute) {
  return fmt::format("a name of {} bytes at {}, a value of {} at {}", attribute.name_size, attribute.name,
                     attribute.value_size, attribute.value);
}

template <class T>
std::string first_mismatch(const char* what, const HostArray<T>& found, const HostArray<T>& expected) {
  if (found.size() != expected.size())
    return fmt::format("the array has {} {}s, not {}", found.size(), what, expected.size());
  std::atomic<bool> differs = false;
  parallel_for(found.size(), 1 << 16, [&](std::size_t first, std::size_t count) {
    if (!std::equal(&found[first], &found[first] + count, &expected[first])) differs = true;
  });
  if (!differs) return "";
  const auto [own, other] = std::mismatch(found.begin(), found.end(), expected.begin());
  return fmt::format("{} {} has {}; expected {}", what, own - found.begin(), text_of(*own), text_of(*other));
}

}  // namespace

Check judge(const Tree& tree, const Tree& reference) {
  if (tree.summary != reference.summary)
    return Check::wrong(fmt::format("{}; expected {}", text_of(tree.summary), text_of(reference.summary)));
  std::string mismatch = first_mismatch("element", tree.elements, reference.elements);
  if (mismatch.empty()) mismatch = first_mismatch("attribute", tree.attributes, reference.attributes);
  return mismatch.empty() ? Check::done() : Check::wrong(mismatch);
}

void write_tree(const Tree& tree, const std::filesystem::path& path) {
  using datasets::tensor_of;
  const auto [elements, attributes, max_depth, was_expanded] = tree.summary;
  const std::array<std::uint64_t, 4> summary{elements, attributes, max_depth, was_expanded ? 1U : 0U};
  datasets::write_scratch_tensors(path, {{"summary", tensor_of(summary)},
                                         {"elements", tensor_of(tree.elements)},
                                         {"attributes", tensor_of(tree.attributes)}});
}

Tree read_tree(const datasets::MappedTensors& output) {
  const std::span summary = output.view<std::uint64_t>("summary");
  if (summary.size() != 4) throw InputError("the output's summary does not hold four numbers");
  Tree tree{.summary = {summary[0], summary[1], summary[2], summary[3] != 0}};
  output.copy_to("elements", tree.elements);
  output.copy_to("attributes", tree.attributes);
  return tree;
}

}  // namespace breakeven::xml

#include <fcntl.h>
#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "harness/os/files.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/xml/bench/instance.hpp"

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

struct FileHead {
  Summary summary;
  std::uint64_t elements;
  std::uint64_t attributes;
};

}  // namespace

Check judge(const Tree& tree, const Tree& reference) {
  if (tree.summary != reference.summary)
    return Check::wrong(fmt::format("{}; expected {}", text_of(tree.summary), text_of(reference.summary)));
  std::string mismatch = first_mismatch("element", tree.elements, reference.elements);
  if (mismatch.empty()) mismatch = first_mismatch("attribute", tree.attributes, reference.attributes);
  return mismatch.empty() ? Check::done() : Check::wrong(mismatch);
}

void write_tree(const Tree& tree, const std::filesystem::path& path) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  const FileHead head{tree.summary, tree.elements.size(), tree.attributes.size()};
  write_all(file, std::as_bytes(std::span(&head, 1)), path);
  write_all(file, std::as_bytes(std::span(tree.elements)), path);
  write_all(file, std::as_bytes(std::span(tree.attributes)), path);
}

Tree read_tree(const std::filesystem::path& path) {
  const MappedFile file(path);
  std::span<const std::byte> rest = file.bytes();
  const auto take = [&](void* to, std::size_t bytes) {
    if (bytes > rest.size()) throw std::runtime_error("its output file is cut short");
    std::copy_n(rest.data(), bytes, static_cast<std::byte*>(to));
    rest = rest.subspan(bytes);
  };
  FileHead head{};
  take(&head, sizeof(head));
  Tree tree{.summary = head.summary};
  take(extend(tree.elements, head.elements), head.elements * sizeof(Element));
  take(extend(tree.attributes, head.attributes), head.attributes * sizeof(Attribute));
  return tree;
}

}  // namespace breakeven::xml

// pugixml at its quickest: parse_minimal, in place in a copy that is made off the clock, on a heap that stays mapped.
#include <cstring>
#include <pugixml.hpp>

#include "harness/runtime/host_buffer.hpp"
#include "impls/xml/bench/instance.hpp"

namespace breakeven::xml {
namespace {

/// pugixml's allocator is global. Cases take turns, and no document outlives its parse.
class Heap {
 public:
  static void* allocate(std::size_t bytes) {
    bytes = (bytes + 63) / 64 * 64;
    if (bytes > block_bytes) return nullptr;
    if (used_ % block_bytes + bytes > block_bytes) used_ += block_bytes - used_ % block_bytes;
    if (used_ / block_bytes == blocks_.size()) blocks_.emplace_back(block_bytes, 1);
    void* memory = blocks_[used_ / block_bytes].data() + used_ % block_bytes;
    used_ += bytes;
    return memory;
  }

  static void restart() {
    used_ = 0;
    pugi::set_memory_management_functions(allocate, [](void*) {});
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{16} << 20;
  static inline std::vector<HostBuffer> blocks_;
  static inline std::size_t used_ = 0;
};

class PugixmlEngine final : public Engine {
 public:
  void prepare(std::string_view text) override {
    document_.reset();
    Heap::restart();
    copy_.resize(text.size());
    text.copy(copy_.data(), text.size());
  }

  Tree& parse(std::string_view /*text*/) override {
    const auto result =
        document_.load_buffer_inplace(copy_.data(), copy_.size(), pugi::parse_minimal, pugi::encoding_utf8);
    if (!result) throw std::runtime_error(result.description());
    tree_.restart();
    tree_.summary = {};
    open_ = {{{}, no_parent}};
    for (pugi::xml_node node = document_.document_element(); !node.empty() || open_.size() > 1;) {
      if (node.empty()) {
        node = open_.back().first.next_sibling();
        open_.pop_back();
      } else if (node.type() == pugi::node_element) {
        add(node);
        node = node.first_child();
      } else {
        node = node.next_sibling();
      }
    }
    tree_.summary = {tree_.elements.size(), tree_.attributes.size(), tree_.summary.max_depth};
    return tree_;
  }

 private:
  void add(pugi::xml_node node) {
    const auto offset_of = [&](const char* text) { return static_cast<std::uint64_t>(text - copy_.data()); };
    const auto size_of = [](const char* text) { return static_cast<std::uint32_t>(std::strlen(text)); };
    const std::uint64_t first_attribute = tree_.attributes.size();
    for (pugi::xml_attribute attribute = node.first_attribute(); !attribute.empty();
         attribute = attribute.next_attribute()) {
      const char* name = attribute.name();
      const char* value = attribute.value();
      *extend(tree_.attributes, 1) = {offset_of(name), offset_of(value), size_of(name), size_of(value)};
    }
    const char* name = node.name();
    *extend(tree_.elements, 1) = {offset_of(name) - 1, open_.back().second, first_attribute, size_of(name),
                                  static_cast<std::uint32_t>(tree_.attributes.size() - first_attribute)};
    tree_.summary.max_depth = std::max(tree_.summary.max_depth, open_.size());
    open_.emplace_back(node, tree_.elements.size() - 1);
  }

  HostArray<char> copy_;
  pugi::xml_document document_;
  std::vector<std::pair<pugi::xml_node, std::uint64_t>> open_;
  Tree tree_;
};

}  // namespace

std::unique_ptr<Engine> make_pugixml_engine() { return std::make_unique<PugixmlEngine>(); }
std::string pugixml_obstacle() { return ""; }

}  // namespace breakeven::xml

// Expat gives names and decoded values, but places only the tag. Spans come from those lengths and the closing quotes.
#include <cstring>

#include "impls/xml/expat_reader.hpp"
#include "impls/xml/workload_instance.hpp"

namespace breakeven::xml {
namespace {

class TreeBuilder : public ExpatReader {
 public:
  TreeBuilder(std::string_view text, Tree& tree) : text_(text), tree_(tree) {
    XML_SetElementHandler(parser(), Handler<&TreeBuilder::on_start>::call, Handler<&TreeBuilder::on_end>::call);
  }

 private:
  void on_start(const char* name, const char** attributes) {
    const std::uint64_t start = offset();
    const auto count = static_cast<std::uint32_t>(XML_GetSpecifiedAttributeCount(parser()) / 2);
    const auto name_size = static_cast<std::uint32_t>(std::strlen(name));
    *extend(tree_.elements, 1) = {start, open_.back(), tree_.attributes.size(), name_size, count};
    tree_.summary.max_depth = std::max(tree_.summary.max_depth, open_.size());
    open_.push_back(tree_.elements.size() - 1);

    std::uint64_t at = start + 1 + name_size;
    for (Attribute& attribute : std::span(extend(tree_.attributes, count), count)) {
      while (is_space(text_[at])) ++at;
      attribute = {.name = at, .name_size = static_cast<std::uint32_t>(std::strlen(*attributes))};
      for (at += attribute.name_size; text_[at] != '"' && text_[at] != '\'';) ++at;
      attribute.value = at + 1;
      at = text_.find(text_[at], attribute.value) + 1;
      attribute.value_size = at - 1 - attribute.value;
      attributes += 2;
    }
  }

  void on_end(const char*) { open_.pop_back(); }

  std::string_view text_;
  Tree& tree_;
  std::vector<std::uint64_t> open_{no_parent};
};

class ExpatEngine final : public Engine {
 public:
  Tree& parse(std::string_view text) override {
    tree_.restart();
    tree_.summary = {};
    TreeBuilder(text, tree_).add(text, true);
    tree_.summary = {tree_.elements.size(), tree_.attributes.size(), tree_.summary.max_depth};
    return tree_;
  }

 private:
  Tree tree_;
};

}  // namespace

std::unique_ptr<Engine> make_expat_engine() { return std::make_unique<ExpatEngine>(); }

}  // namespace breakeven::xml

// Expat gives names and decoded values, but places only the tag. Spans come from those lengths and the closing quotes.
#include <expat.h>

#include <cstring>

#include "impls/xml/bench/instance.hpp"

namespace breakeven::xml {
namespace {

/// Expat reads UTF-8, whatever the text declares, and never fetches an external entity.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, Tree& tree) : text_(text), tree_(tree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser(), this);
    XML_SetParamEntityParsing(parser(), XML_PARAM_ENTITY_PARSING_ALWAYS);
    XML_SetElementHandler(parser(), start_element,
                          [](void* self, const char*) { static_cast<TreeBuilder*>(self)->open_.pop_back(); });
  }

  void read() {
    // Expat copies each block, so it should fit the cache. But it reads an unfinished token again with each block, so
    // blocks grow with such a token.
    constexpr std::size_t usual_block = std::size_t{256} << 10;
    constexpr std::size_t largest_block = std::size_t{256} << 20;
    std::size_t at = 0;
    do {
      const std::string_view block = text_.substr(at, std::clamp(at - offset(), usual_block, largest_block));
      at += block.size();
      const XML_Status status = XML_Parse(parser(), block.data(), static_cast<int>(block.size()), at == text_.size());
      if (failure_) std::rethrow_exception(failure_);
      if (status == XML_STATUS_ERROR) throw refusal();
    } while (at < text_.size());
  }

 private:
  XML_Parser parser() const { return parser_.get(); }

  /// Returns the byte offset of the current event, or of the fault.
  std::uint64_t offset() const { return std::max<XML_Index>(XML_GetCurrentByteIndex(parser()), 0); }

  SyntaxError refusal() const {
    return source_of(text_).locate(
        {offset(), std::string("expat, which knows only the names of XML's fourth edition, says: ") +
                       XML_ErrorString(XML_GetErrorCode(parser()))});
  }

  /// No exception may pass through expat.
  static void start_element(void* self, const char* name, const char** attributes) {
    auto& builder = *static_cast<TreeBuilder*>(self);
    try {
      builder.add_element(name, attributes);
    } catch (...) {
      builder.failure_ = std::current_exception();
      XML_SetElementHandler(builder.parser(), nullptr, nullptr);
    }
  }

  void add_element(const char* name, const char** attributes) {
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

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"), XML_ParserFree};
  std::exception_ptr failure_;
  std::string_view text_;
  Tree& tree_;
  std::vector<std::uint64_t> open_{no_parent};
};

class ExpatEngine final : public Engine {
 public:
  Tree& parse(std::string_view text) override {
    tree_.restart();
    tree_.summary = {};
    TreeBuilder(text, tree_).read();
    tree_.summary = {tree_.elements.size(), tree_.attributes.size(), tree_.summary.max_depth};
    return tree_;
  }

 private:
  Tree tree_;
};

}  // namespace

std::unique_ptr<Engine> make_expat_engine() { return std::make_unique<ExpatEngine>(); }

}  // namespace breakeven::xml

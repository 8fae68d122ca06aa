#include "impls/xml/workload_head.hpp"

#include "datasets/head.hpp"
#include "harness/runtime/names.hpp"
#include "impls/xml/expat_reader.hpp"

namespace breakeven::xml {
namespace {

class Cutter : public ExpatReader {
 public:
  explicit Cutter(std::size_t bytes) : bytes_(bytes) {
    XML_SetElementHandler(parser(), Handler<&Cutter::start>::call, Handler<&Cutter::end>::call);
  }

  std::string cut(const Feed& document) {
    try {
      document([&](std::string_view block) {
        text_ += block;
        add(block, false);
      });
      add({}, true);
    } catch (const datasets::Enough&) {
      for (auto name = open_.rbegin(); name != open_.rend(); ++name) text_ += "</" + *name + ">";
    }
    return std::move(text_);
  }

 private:
  void start(const XML_Char* name, const XML_Char** /*attributes*/) {
    // An element out of an entity has the offset of the reference, which cannot be cut in two.
    if (offset() >= bytes_ && !open_.empty() && text_.at(offset()) == '<') {
      text_.resize(offset());
      throw datasets::Enough();
    }
    open_.emplace_back(name);
  }

  void end(const XML_Char* /*name*/) { open_.pop_back(); }

  std::size_t bytes_;
  std::string text_;
  Names open_;
};

}  // namespace

std::string head_of(const Feed& document, std::size_t bytes) { return Cutter(bytes).cut(document); }

}  // namespace breakeven::xml

#pragma once

#include <expat.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>

namespace breakeven::xml {

/// Owns an expat parser that reads UTF-8, whatever the text declares. It expands internal entities, within expat's cap
/// on their growth, and never fetches an external one. By itself it checks well-formedness in full.
class ExpatReader {
 public:
  ExpatReader();
  ExpatReader(const ExpatReader&) = delete;
  ExpatReader& operator=(const ExpatReader&) = delete;
  ~ExpatReader() = default;

  /// Throws a SyntaxError, or what a handler threw.
  void add(std::string_view bytes, bool is_last);

  /// Of the current event, or of the fault.
  std::uint64_t offset() const { return std::max<XML_Index>(XML_GetCurrentByteIndex(parser()), 0); }

 protected:
  XML_Parser parser() const { return parser_.get(); }

  /// From a handler: nothing more is read.
  void stop();

  /// `call` is the C function that calls a derived class's member. No exception passes through expat.
  template <auto member>
  struct Handler;

  template <class Derived, class... Arguments, void (Derived::*member)(Arguments...)>
  struct Handler<member> {
    static void call(void* self, Arguments... arguments) {
      auto& reader = *static_cast<ExpatReader*>(self);
      try {
        if (!reader.is_stopped_) (static_cast<Derived&>(reader).*member)(arguments...);
      } catch (...) {
        reader.failure_ = std::current_exception();
        reader.stop();
      }
    }
  };

 private:
  [[noreturn]] void fail() const;

  /// The first four bytes.
  std::string head_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  bool is_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace breakeven::xml

#pragma once

#include "harness/measure/command.hpp"
#include "impls/xml/decode.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {

/// As the inside of a JSON string.
void append_escaped(std::string_view text, std::string& json);

/// Throws a Fault unless `raw`, which lies at `offset`, is UTF-8.
void require_utf8(std::string_view raw, std::uint64_t offset);

/// Replaces `decoded` with what a span of the part stands for.
void decode(const Part& part, std::uint64_t offset, std::size_t size, Span span, Decoder& decoder,
            std::string& decoded);

/// Prints something of each part of a document.
class Printer {
 public:
  virtual ~Printer() = default;
  virtual void add(const Part& part) = 0;

  bool has_printed = false;
  /// The first entity that was kept as it is written.
  std::string kept_entity;
};

/// A line of JSON for each element.
std::unique_ptr<Printer> make_dump(int threads);

/// A line for each match. Throws an InputError if it does not understand the path.
std::unique_ptr<Printer> make_selection(const std::string& path, bool as_json);

}  // namespace breakeven::xml

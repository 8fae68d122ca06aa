#pragma once

#include <map>
#include <optional>

#include "impls/xml/expat_reader.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

/// Rewrites a document as one with the same tree and text, but no prolog: entities expanded, defaults filled in, values
/// normalised. References to external and to unknown entities stay as they are written.
class Expander : public ExpatReader {
 public:
  explicit Expander(Take take);

  /// Hands over what is held back. That happens by itself at the root's end.
  void flush();

 private:
  void on_entity(const char* name, int is_parameter, const char* value, int size, const char*, const char*, const char*,
                 const char*);
  void on_attribute(const char* element, const char* name, const char* type, const char* default_value, int);
  void on_start(const char* name, const char** attributes);
  void on_end(const char* name);
  void on_text(const char* text, int size);
  void on_other(const char* text, int size);

  /// Those of the current tag by name, if any of them holds a reference.
  std::map<std::string, std::string> values_as_written();
  /// The value to write if `raw` refers to an unknown entity, which expat drops.
  std::optional<std::string> mended(const std::string& element, const std::string& name, std::string_view raw) const;
  bool expand_value(std::string_view raw, bool is_replacement, std::string& value) const;
  void write(std::string_view text);

  Take take_;
  std::string output_;
  std::map<std::string, std::string, std::less<>> entities_;
  struct Declaration {
    bool is_tokenized;
    std::optional<std::string> mended_default;
  };
  std::map<std::pair<std::string, std::string>, Declaration> attributes_;
  std::size_t depth_ = 0;
  /// Takes the current tag as it is written.
  std::string* raw_tag_ = nullptr;
};

std::string expand(const Feed& feed);

}  // namespace breakeven::xml

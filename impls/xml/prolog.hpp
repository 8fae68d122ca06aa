#pragma once

#include <optional>

#include "impls/xml/expat_reader.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

struct Prolog {
  /// The internal subset declares general entities, attribute defaults or attributes other than CDATA. If so, the rest
  /// is not filled in.
  bool needs_expanding = false;
  /// Where the root's start tag lies.
  std::uint64_t root = 0;
  std::uint64_t root_end = 0;
  /// There are declarations that were not read, so an unknown entity is no fault.
  bool has_unread_declarations = false;
};

/// Reads until it knows the prolog.
class PrologReader : public ExpatReader {
 public:
  PrologReader();

  std::optional<Prolog> prolog;

 private:
  void on_declaration(const char*, const char*, int standalone);
  void on_doctype(const char*, const char* system_id, const char*, int);
  void on_entity(const char*, int is_parameter, const char*, int, const char*, const char*, const char*, const char*);
  void on_attribute(const char*, const char*, const char* type, const char* default_value, int);
  void on_skipped(const char*, int);
  void on_root(const char*, const char**);
  void settle(const Prolog& found);

  bool is_standalone_ = false;
  bool refers_elsewhere_ = false;
};

Prolog read_prolog(const Source& source);

}  // namespace breakeven::xml

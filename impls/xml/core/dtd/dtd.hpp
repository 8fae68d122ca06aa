#pragma once

#include <functional>
#include <map>

#include "impls/xml/core/outline.hpp"
#include "impls/xml/errors.hpp"

namespace breakeven::xml {

/// Entities may refer to entities down to this depth.
inline constexpr unsigned deepest_entity = 256;
/// Entities and attribute defaults may add this many bytes, or `most_growth` times the text read so far if that is
/// more.
inline constexpr std::uint64_t growth_always_allowed = std::uint64_t{8} << 20;
inline constexpr std::uint64_t most_growth = 100;

struct Entity {
  enum class Kind { internal, external, unparsed };

  Kind kind = Kind::internal;
  /// The replacement text of an internal one.
  std::string text;
  /// A standalone document may not rely on such a declaration.
  bool is_declared_in_entity = false;
  /// It is being expanded.
  bool is_open = false;
  /// Its text has been found well-formed as an element's content.
  bool is_well_formed_content = false;
};

/// The attributes that are declared for one element.
struct AttributeList {
  /// By name: whether the type is other than CDATA, so that spaces in a value collapse.
  std::map<std::string, bool, std::less<>> is_tokenized;
  /// Names, each with its value as Dtd::normalized_value gives it.
  std::vector<std::pair<std::string, std::string>> defaults;
};

/// What a document's internal subset declares, and the rules for using it. Its functions throw a Fault, whose offset
/// lies in the text that they were given.
class Dtd {
 public:
  /// If some declarations may not have been read, an unknown entity is no fault.
  bool keeps_unknown_entities() const { return refers_elsewhere && !is_standalone; }

  /// Whether the text at hand is an entity's, and not the document's own.
  bool is_in_entity() const { return depth_ > 0; }

  /// The general entity that a reference at `offset` names. Null if it is unknown and that is no fault.
  Entity* find_entity(std::string_view name, std::uint64_t offset);

  /// Calls `read` with an internal entity's text, within the limits on depth and growth. `reference` is as written at
  /// `offset`, where any fault is then said to lie.
  void expand(Entity& entity, std::string_view reference, std::uint64_t offset,
              const std::function<void(const Piece&)>& read);

  /// Counts bytes that the markup at `offset` adds to the document.
  void grow(std::size_t bytes, std::uint64_t offset);

  /// An attribute's value with its references resolved and its white space normalised, written so that it can stand
  /// between double quotes. References to unknown entities stay as they are.
  std::string normalized_value(const Piece& raw, bool is_tokenized);

  bool is_standalone = false;
  /// There is an external subset, or a reference to a parameter entity.
  bool refers_elsewhere = false;
  /// It declares general entities, attribute defaults or attributes other than CDATA.
  bool changes_tree = false;
  std::map<std::string, Entity, std::less<>> entities;
  std::map<std::string, AttributeList, std::less<>> attribute_lists;

  /// An unknown entity in a default value is no fault if the subset refers to a parameter entity later on. So while the
  /// subset is being read, the first such fault waits here.
  bool is_being_read = false;
  std::optional<Fault> pending_fault;

 private:
  void append_value(const Piece& raw, std::string& value);

  unsigned depth_ = 0;
  bool is_in_parameter_entity_ = false;
  std::uint64_t growth_ = 0;
  /// How far the document's own text has been read.
  std::uint64_t position_ = 0;
};

/// Appends a character so that reading it again changes nothing: as a reference if it is one of `special`.
void append_character(std::uint32_t code, std::string_view special, std::string& text);

}  // namespace breakeven::xml

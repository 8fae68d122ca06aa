#pragma once

#include "impls/xml/core/outline.hpp"

namespace breakeven::xml {

/// The tuned CPU code for the full check. It follows a ChunkReader through its chunk, a few KiB at a time, and says
/// only whether the text is well-formed. Positions count within the piece.
///
/// SIMD settles characters, and the five predefined references, without knowing where sections lie. What remains are
/// *doubts*: any other `&`, and `]]>`. Each is looked at once the reader has said whether a section hides it.
class ChunkChecker {
 public:
  /// The *survey* is the SIMD pass over the text. It takes cache lines, a batch of them at a time.
  static constexpr std::ptrdiff_t line_bytes = 64;
  static constexpr std::ptrdiff_t batch_bytes = 4096;

  /// What `tree` gains from now on is checked.
  void start(const Piece& piece, Rules rules, std::size_t at, const Tree& tree);

  /// Looks ahead to `end`, which also brings that text into the cache for the reader.
  void survey(std::size_t end);

  /// The reader has met the section whose `<` is at `start`.
  void open_section(std::size_t start, Inside inside);

  /// A section's text lies in [first, end). If it `closes`, its closer follows.
  void pass_section(std::size_t first, std::size_t end, Inside inside, bool closes);

  /// Returns the verdict on the text before `end`, all of whose markup the reader has read.
  bool is_well_formed_up_to(std::size_t end);

  /// The same for the chunk's end, which lies between two characters.
  bool finish(std::size_t end);

  /// A filter for duplicate attributes. For each hash of a name, it holds the number of the last tag that had one.
  struct RecentNames {
    static constexpr unsigned bits = 10;
    std::array<std::uint16_t, 1 << bits> tags{};
    std::uint16_t tag = 0;
  };

 private:
  void survey_edge_line();
  void settle_doubts(std::size_t end);

  const Piece* piece_ = nullptr;
  const Tree* tree_ = nullptr;
  Rules rules_;
  bool is_well_formed_ = true;
  /// Where the next cache line starts. The first may start before the piece does.
  std::ptrdiff_t surveyed_ = 0;
  /// No doubt before this position matters any more.
  std::size_t settled_ = 0;
  std::vector<std::size_t> doubts_;
  std::size_t next_doubt_ = 0;
  /// In the tree's arrays: the first attribute that has not been checked, and the same for elements.
  std::size_t next_attribute_ = 0;
  std::size_t next_element_ = 0;
  RecentNames recent_names_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace breakeven::xml

#pragma once

#include "impls/segment/segment.hpp"

namespace breakeven::segment {

/// Puts a space before each word of some texts, for a reader that knows words by the spaces between them.
///
///     segment::Spacer spacer(segment::Dictionary({"研究", "生命"}), {});
///     const std::vector<std::uint64_t> offsets{0, 13};
///     const auto& spaced = spacer.space_out("研究生命\n", offsets);  // " 研究 生命 \n", with the offsets 0 and 16
class Spacer {
 public:
  /// Text t is the bytes from offsets[t] to offsets[t + 1].
  struct Spaced {
    HostArray<char> text;
    HostArray<std::uint64_t> offsets;
  };

  /// Throws as make_engine() does, and throws an InputError for `full`, whose words overlap.
  Spacer(const Dictionary& dictionary, const Options& options);

  /// Takes texts in the layout of Spaced, each of which is empty or ends with white space. The result belongs to the
  /// spacer, and is valid until its next call.
  const Spaced& space_out(const char* text, std::span<const std::uint64_t> offsets);

 private:
  int threads_;
  std::unique_ptr<Engine> engine_;
  Spaced spaced_;
};

}  // namespace breakeven::segment

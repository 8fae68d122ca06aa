#include "impls/segment/spacer.hpp"

#include <cstring>
#include <numeric>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/core/backends.hpp"

namespace breakeven::segment {

Spacer::Spacer(const Dictionary& dictionary, const Options& options)
    : threads_(threads_of(options)), engine_(make_engine(dictionary, options)) {
  if (options.rules.match == Algorithm::full) throw InputError("words that overlap cannot be set apart by spaces");
}

const Spacer::Spaced& Spacer::space_out(const char* text, std::span<const std::uint64_t> offsets) {
  constexpr std::size_t piece_bytes = std::size_t{64} << 10;
  constexpr std::size_t short_copy = 16;
  const std::string_view all(text + offsets.front(), offsets.back() - offsets.front());
  const Boundaries& boundaries = engine_->segment({all});

  // A piece's place in the result follows from the starts of words before it.
  std::vector<std::size_t> places(divide_up(all.size(), piece_bytes) + 1);
  const auto measure = [&](std::size_t first, std::size_t size) {
    for (const std::uint64_t bits : std::span(&boundaries.bits[first / 64], divide_up(size, 64)))
      size += std::popcount(bits);
    places[first / piece_bytes + 1] = size;
  };
  parallel_for(all.size(), piece_bytes, measure, threads_);
  std::partial_sum(places.begin(), places.end(), places.begin());
  spaced_.text.resize(places.back());
  spaced_.offsets.resize(offsets.size());
  const auto texts_before = [&](std::size_t at) {
    return static_cast<std::size_t>(std::ranges::lower_bound(offsets, offsets.front() + at) - offsets.begin());
  };
  std::fill(spaced_.offsets.begin() + texts_before(all.size()), spaced_.offsets.end(), places.back());

  const auto copy = [&](std::size_t first, std::size_t size) {
    char* out = &spaced_.text[places[first / piece_bytes]];
    const std::size_t end = first + size;
    std::size_t next_text = texts_before(first);
    for (std::size_t at = first, start = boundaries.next_start(first, all.size()); at < end;) {
      for (; offsets[next_text] - offsets.front() == at; ++next_text)
        spaced_.offsets[next_text] = out - spaced_.text.data();
      if (start == at) {
        *out++ = ' ';
        start = boundaries.next_start(at + 1, all.size());
      }
      const std::size_t bytes = std::min({start, end, offsets[next_text] - offsets.front()}) - at;
      // Most words are short, and a copy of a fixed size needs no branch.
      bytes <= short_copy&& at + short_copy <= end ? std::memcpy(out, &all[at], short_copy)
                                                   : std::memcpy(out, &all[at], bytes);
      out += bytes;
      at += bytes;
    }
  };
  parallel_for(all.size(), piece_bytes, copy, threads_);
  return spaced_;
}

}  // namespace breakeven::segment

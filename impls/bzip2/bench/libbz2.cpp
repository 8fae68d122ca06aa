#include "impls/bzip2/bench/libbz2.hpp"

#include <bzlib.h>

#include "harness/runtime/error.hpp"

namespace breakeven::bzip2::libbz2 {
namespace {

/// The library counts in 32 bits.
constexpr std::size_t most_at_once = std::size_t{1} << 30;

}  // namespace

struct Streams::State : bz_stream {
  State() : bz_stream{} {
    if (BZ2_bzDecompressInit(this, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~State() { BZ2_bzDecompressEnd(this); }
};

Streams::Streams(std::span<const std::byte> file) : rest_(file), state_(std::make_unique<State>()) {}
Streams::~Streams() = default;

std::size_t Streams::read(std::span<char> output) {
  std::size_t written = 0;
  while (written < output.size() && (state_ || !rest_.empty())) {
    if (!state_) state_ = std::make_unique<State>();
    const std::size_t offered = std::min(rest_.size(), most_at_once);
    const std::size_t room = std::min(output.size() - written, most_at_once);
    state_->next_in = const_cast<char*>(reinterpret_cast<const char*>(rest_.data()));
    state_->avail_in = offered;
    state_->next_out = output.data() + written;
    state_->avail_out = room;
    const int status = BZ2_bzDecompress(state_.get());
    rest_ = rest_.subspan(offered - state_->avail_in);
    written += room - state_->avail_out;
    if (status == BZ_STREAM_END)
      state_.reset();
    else if (status != BZ_OK || (rest_.empty() && state_->avail_out > 0))
      throw InputError("libbz2, the reference, finds the file damaged or cut short");
  }
  return written;
}

std::string decompress(std::span<const std::byte> file) {
  Streams streams(file);
  std::string text;
  std::size_t size = 0;
  while (size == text.size()) {
    text.resize(2 * size + 4096);
    size += streams.read(std::span(text).subspan(size));
  }
  text.resize(size);
  return text;
}

}  // namespace breakeven::bzip2::libbz2

#include "impls/xml/query/spill.hpp"

#include <algorithm>

namespace breakeven::xml {
namespace {

constexpr std::size_t most_in_memory = std::size_t{8} << 20;
constexpr std::uint64_t block_bytes = 64 << 10;

}  // namespace

void Spill::append(std::string_view bytes) {
  tail_ += bytes;
  if (tail_.size() < most_in_memory) return;
  if (!file_) file_ = datasets::RegularFile::temporary();
  file_->write_at(on_disk_, tail_);
  on_disk_ += tail_.size();
  tail_.clear();
}

void Spill::overwrite(std::uint64_t at, std::string_view bytes) {
  at < on_disk_ ? file_->write_at(at, bytes) : void(tail_.replace(at - on_disk_, bytes.size(), bytes));
}

std::string_view Spill::read(std::uint64_t at, std::uint64_t size) {
  if (at >= on_disk_) return std::string_view(tail_).substr(at - on_disk_, size);
  if (at - block_start_ >= block_.size()) {
    block_start_ = at;
    block_.resize(std::min(block_bytes, on_disk_ - at));
    file_->read_at(at, block_);
  }
  return std::string_view(block_).substr(at - block_start_, size);
}

void Spill::clear() {
  on_disk_ = 0;
  tail_.clear();
  block_.clear();
}

}  // namespace breakeven::xml

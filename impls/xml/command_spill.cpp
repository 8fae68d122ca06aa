#include "impls/xml/command_spill.hpp"

#include <unistd.h>

#include "harness/runtime/error.hpp"

namespace breakeven::xml {
namespace {

constexpr std::size_t most_in_memory = std::size_t{8} << 20;
constexpr std::uint64_t block_bytes = 64 << 10;

}  // namespace

void Spill::append(std::string_view bytes) {
  tail_ += bytes;
  if (tail_.size() < most_in_memory) return;
  if (file_.get() < 0) {
    folder_ = std::filesystem::temp_directory_path();
    std::string name = folder_ / "breakeven-XXXXXX";
    file_ = Descriptor(mkstemp(name.data()));
    if (file_.get() < 0 || unlink(name.c_str()) != 0) throw_file_error(folder_, "keep nested matches there");
  }
  write_at(on_disk_, tail_);
  on_disk_ += tail_.size();
  tail_.clear();
}

void Spill::overwrite(std::uint64_t at, std::string_view bytes) {
  at < on_disk_ ? write_at(at, bytes) : void(tail_.replace(at - on_disk_, bytes.size(), bytes));
}

void Spill::write_at(std::uint64_t at, std::string_view bytes) {
  if (lseek(file_.get(), static_cast<off_t>(at), SEEK_SET) < 0) throw_file_error(folder_, "keep nested matches there");
  write_all(file_, bytes_of(bytes), folder_);
}

std::string_view Spill::read(std::uint64_t at, std::uint64_t size) {
  if (at >= on_disk_) return std::string_view(tail_).substr(at - on_disk_, size);
  if (at - block_start_ >= block_.size()) {
    block_start_ = at;
    block_.resize(std::min(block_bytes, on_disk_ - at));
    if (pread(file_.get(), block_.data(), block_.size(), static_cast<off_t>(at)) != std::ssize(block_))
      throw_file_error(folder_, "read nested matches back");
  }
  return std::string_view(block_).substr(at - block_start_, size);
}

void Spill::clear() {
  on_disk_ = 0;
  tail_.clear();
  block_.clear();
}

}  // namespace breakeven::xml

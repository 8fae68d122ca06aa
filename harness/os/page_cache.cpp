#include "harness/os/page_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "harness/os/files.hpp"

namespace breakeven {

void move_in_memory(const std::vector<std::filesystem::path>& programs) {
  // A program's code comes before its debugging information, which can be far larger.
  constexpr off_t most_bytes = off_t{64} << 20;
  std::vector<Descriptor> files;
  for (const std::filesystem::path& program : programs) {
    const Descriptor& file = files.emplace_back(open(program.c_str(), O_RDONLY | O_CLOEXEC));
    fdatasync(file.get());  // only clean pages are dropped
    posix_fadvise(file.get(), 0, most_bytes, POSIX_FADV_DONTNEED);
  }
  // No timed run may wait for the disk.
  std::vector<char> piece(std::size_t{1} << 20);
  for (const Descriptor& file : files) {
    for (off_t at = 0; at < most_bytes && read(file.get(), piece.data(), piece.size()) > 0;) at += std::ssize(piece);
  }
}

}  // namespace breakeven

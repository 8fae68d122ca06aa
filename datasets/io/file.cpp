#include "datasets/io/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "harness/os/files.hpp"
#include "harness/os/input_count.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {

std::shared_ptr<RegularFile> RegularFile::temporary() {
  const std::string folder = environment("TMPDIR").value_or("/tmp");
  const std::string name = "a temporary file in " + folder + " (TMPDIR names the folder)";
  std::string path = folder + "/breakeven-XXXXXX";
  Descriptor descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (descriptor.get() < 0) throw_file_error(name, "create");
  unlink(path.c_str());
  return std::make_shared<RegularFile>(name, std::move(descriptor), 0);
}

void RegularFile::read_at(std::uint64_t offset, std::span<char> bytes, int threads) const {
  constexpr std::size_t bytes_a_thread = std::size_t{256} << 10;
  const auto read = [&](std::size_t first, std::size_t count) {
    while (count > 0) {
      const ssize_t got = pread(descriptor_.get(), &bytes[first], count, static_cast<off_t>(offset + first));
      if (got < 0 && errno == EINTR) continue;
      if (got < 0) throw_file_error(name_, "read");
      if (got == 0) throw InputError(name_ + ": it became shorter while it was read");
      input_bytes_read += got;
      first += got;
      count -= got;
    }
  };
  parallel_for(bytes.size(), bytes_a_thread, read, threads);
}

void RegularFile::write_at(std::uint64_t offset, std::string_view bytes) {
  if (lseek(descriptor_.get(), static_cast<off_t>(offset), SEEK_SET) < 0) throw_file_error(name_, "write");
  write_all(descriptor_, bytes_of(bytes), name_);
  size_ = std::max(size_, offset + bytes.size());
}

}  // namespace breakeven::datasets

#include "harness/os/disk_speed.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/random.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t piece_bytes = std::size_t{4} << 20;
constexpr std::size_t most_pieces = 4096;
// A solid-state disk needs several requests at a time to reach its speed.
constexpr std::size_t readers = 8;
// O_DIRECT wants memory that is aligned to the disk's blocks.
constexpr std::size_t block_bytes = 4096;

struct Piece {
  fs::path file;
  off_t offset;
};

std::vector<Piece> first_pieces(const fs::path& path) {
  std::vector<Piece> pieces;
  std::error_code unreadable;
  const auto add = [&](const fs::path& file) {
    const std::uintmax_t size = fs::file_size(file, unreadable);
    for (std::uintmax_t at = 0; !unreadable && at < size && pieces.size() < most_pieces; at += piece_bytes)
      pieces.push_back({file, static_cast<off_t>(at)});
  };
  add(path);
  for (fs::recursive_directory_iterator entry(path, unreadable), end; entry != end && pieces.size() < most_pieces;
       entry.increment(unreadable))
    add(entry->path());
  return pieces;
}

bool lives_in_memory(const fs::path& path) {
  struct statfs system {};
  return statfs(path.c_str(), &system) == 0 && (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

}  // namespace

std::optional<double> measure_read_speed(const fs::path& path, double seconds) {
  const std::vector<Piece> pieces = first_pieces(path);
  if (pieces.empty() || lives_in_memory(path)) return std::nullopt;
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> bytes{0};
  const double start = now_seconds();
  const auto read_until_the_end = [&] {
    const std::unique_ptr<void, void (*)(void*)> buffer(std::aligned_alloc(block_bytes, piece_bytes), std::free);
    do {
      const Piece& piece = pieces[next++ % pieces.size()];
      const Descriptor file(open(piece.file.c_str(), O_RDONLY | O_DIRECT | O_CLOEXEC));
      bytes += std::max<ssize_t>(0, pread(file.get(), buffer.get(), piece_bytes, piece.offset));
    } while (now_seconds() < start + seconds);
  };
  {
    std::vector<std::jthread> threads(readers);
    for (std::jthread& thread : threads) thread = std::jthread(read_until_the_end);
  }
  if (bytes == 0) return std::nullopt;
  return static_cast<double>(bytes) / (now_seconds() - start);
}

std::optional<double> measure_write_speed(const fs::path& folder, double seconds) try {
  constexpr std::size_t most_stretches = 64;
  const ScratchFolder scratch(folder);
  const fs::path path = scratch.path() / "file";
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT);
  // Some file systems would compress zeros.
  std::vector<std::uint64_t> words(write_back_bytes / sizeof(std::uint64_t));
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = CounterRandom(0)(i);

  // The page cache takes in a moment what a slow disk needs many seconds for, so the batches start small and double.
  const double last_start = now_seconds() + seconds / 2;
  std::size_t written = 0;
  for (std::size_t stretches = 1;; stretches *= 2) {
    const double start = now_seconds();
    for (std::size_t i = 0; i < stretches; ++i, written += write_back_bytes) {
      write_all(file, std::as_bytes(std::span(words)), path);
      start_write_back(file.get(), written, written + write_back_bytes);
    }
    if (fdatasync(file.get()) != 0) return std::nullopt;
    const double end = now_seconds();
    if (end > last_start || stretches == most_stretches)
      return static_cast<double>(stretches * write_back_bytes) / (end - start);
  }
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace breakeven

#include "datasets/io/byte_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/os/files.hpp"
#include "harness/os/input_count.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::size_t peek_bytes = std::size_t{64} << 10;

class FileRange final : public ByteStream {
 public:
  FileRange(std::shared_ptr<const RegularFile> file, std::uint64_t first, std::uint64_t size, std::string name)
      : ByteStream(std::move(name)), file_(std::move(file)), first_(first), rest_{file_.get(), first, first + size} {}

  std::shared_ptr<const RegularFile> file() const override {
    return first_ == 0 && rest_.end == file_->size() ? file_ : nullptr;
  }

 private:
  std::size_t produce(std::span<char> bytes) override {
    const std::size_t count = std::min<std::uint64_t>(bytes.size(), rest_.end - rest_.first);
    file_->read_at(rest_.first, bytes.first(count));
    rest_.first += count;
    return count;
  }

  FileExtent* extent() override { return &rest_; }

  std::shared_ptr<const RegularFile> file_;
  std::uint64_t first_;
  FileExtent rest_;
};

class Pipe final : public ByteStream {
 public:
  Pipe(std::string name, Descriptor descriptor, OnIdle on_idle)
      : ByteStream(std::move(name)), descriptor_(std::move(descriptor)), on_idle_(std::move(on_idle)) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    constexpr int patience_ms = 20;
    if (pollfd input{descriptor_.get(), POLLIN, 0}; on_idle_ && poll(&input, 1, patience_ms) == 0) on_idle_();
    while (true) {
      const ssize_t count = ::read(descriptor_.get(), bytes.data(), bytes.size());
      if (count > 0) input_bytes_read += count;
      if (count >= 0) return count;
      if (errno != EINTR) throw_file_error(name(), "read");
    }
  }

  Descriptor descriptor_;
  OnIdle on_idle_;
};

class HeldBytes final : public ByteStream {
 public:
  HeldBytes(std::string bytes, std::string name) : ByteStream(std::move(name)), bytes_(std::move(bytes)) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    const std::size_t count = bytes_.copy(bytes.data(), bytes.size(), at_);
    at_ += count;
    return count;
  }

  std::string bytes_;
  std::size_t at_ = 0;
};

Descriptor take_standard_input() {
  static bool is_taken = false;
  if (std::exchange(is_taken, true)) throw InputError("standard input can be read only once, and - is given twice");
  return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

}  // namespace

std::size_t ByteStream::produce_unless_ended(std::span<char> bytes) {
  const std::size_t count = has_ended_ ? 0 : produce(bytes);
  has_ended_ = count == 0;
  return count;
}

std::size_t ByteStream::read(std::span<char> bytes) {
  if (peeked().empty()) return produce_unless_ended(bytes);
  const std::size_t count = peeked().copy(bytes.data(), bytes.size());
  skip(count);
  return count;
}

std::size_t ByteStream::fill(std::span<char> bytes) {
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < bytes.size(); filled += count) count = read(bytes.subspan(filled));
  return filled;
}

std::string ByteStream::read_all() {
  std::string all;
  drain([&](std::string_view bytes) { all += bytes; });
  return all;
}

void ByteStream::drain(const std::function<void(std::string_view)>& take) {
  std::array<char, peek_bytes> bytes;
  for (std::size_t count = 0; (count = read(bytes)) > 0;) take({bytes.data(), count});
}

std::optional<FileExtent> ByteStream::unread_extent() {
  const FileExtent* rest = extent();
  return rest == nullptr ? std::nullopt
                         : std::optional<FileExtent>({rest->file, rest->first - peeked().size(), rest->end});
}

void ByteStream::seek(std::uint64_t offset) {
  skip(peeked().size());
  extent()->first = offset;
  has_ended_ = false;
}

void ByteStream::peek_further() {
  std::array<char, peek_bytes> bytes;
  const std::size_t count = produce_unless_ended(bytes);
  buffer_.erase(0, std::exchange(peeked_start_, 0));
  buffer_.append(bytes.data(), count);
}

std::string_view ByteStream::peek(std::size_t count) {
  while (peeked().size() < count && !has_ended_) peek_further();
  return peeked();
}

std::string_view ByteStream::peek_line(std::size_t count) {
  while (peeked().size() < count && peeked().find('\n') == std::string::npos && !has_ended_) peek_further();
  return peeked();
}

Stream open_bytes(const std::string& path, OnIdle on_idle) {
  const bool is_standard_input = path == "-";
  const std::string name = is_standard_input ? "standard input" : path;
  Descriptor descriptor = is_standard_input ? take_standard_input() : open_file(path, O_RDONLY);
  struct stat status {};
  if (fstat(descriptor.get(), &status) != 0) throw_file_error(name, "read");
  // The files of /proc give their size as zero, so an empty file is read to its end like a pipe.
  if (!S_ISREG(status.st_mode) || status.st_size == 0)
    return std::make_unique<Pipe>(name, std::move(descriptor), std::move(on_idle));
  // The shell may have read a part of standard input already.
  const off_t first =
      is_standard_input ? std::clamp<off_t>(lseek(descriptor.get(), 0, SEEK_CUR), 0, status.st_size) : 0;
  return range_of(std::make_shared<RegularFile>(name, std::move(descriptor), status.st_size), first,
                  status.st_size - first, name);
}

Stream range_of(std::shared_ptr<const RegularFile> file, std::uint64_t first, std::uint64_t size, std::string name) {
  return std::make_unique<FileRange>(std::move(file), first, size, std::move(name));
}

Stream stream_of(std::string bytes, std::string name) {
  return std::make_unique<HeldBytes>(std::move(bytes), std::move(name));
}

}  // namespace breakeven::datasets

#pragma once

#include <functional>
#include <optional>

#include "datasets/io/file.hpp"

namespace breakeven::datasets {

/// The bytes of a regular file from `first` to `end`.
struct FileExtent {
  const RegularFile* file;
  std::uint64_t first;
  std::uint64_t end;
};

/// Bytes that are read once and in order: a file, a pipe, a decompressor's output or a member of an archive.
/// A stream that is damaged or cut short throws an InputError, at the latest in place of reporting its end.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// What messages call it.
  const std::string& name() const { return name_; }

  /// Reads what has arrived, which is at least one byte. Returns zero at the end.
  std::size_t read(std::span<char> bytes);
  /// Reads until `bytes` is full or the stream ends.
  std::size_t fill(std::span<char> bytes);
  std::string read_all();
  /// Hands over the rest, a part at a time.
  void drain(const std::function<void(std::string_view)>& take);

  /// The next `count` bytes or more, which stay unread; fewer only at the end. The view lasts until the next call.
  std::string_view peek(std::size_t count);
  /// The same, but it stops waiting at a line feed, as the writer to a pipe may be waiting for that line's answer.
  std::string_view peek_line(std::size_t count);
  /// Drops bytes that a peek has shown.
  void skip(std::size_t count) { peeked_start_ += count; }

  /// The file, if this stream is all of a regular file and nothing else.
  virtual std::shared_ptr<const RegularFile> file() const { return nullptr; }

  /// Where the unread bytes lie, if they lie in a regular file as they are. Threads can then read them side by side.
  std::optional<FileExtent> unread_extent();
  /// Goes on at this offset of that file.
  void seek(std::uint64_t offset);

 protected:
  explicit ByteStream(std::string name) : name_(std::move(name)) {}

  /// As `read`. It is not called again once it has returned zero.
  virtual std::size_t produce(std::span<char> bytes) = 0;
  /// What `produce` has yet to read, if that is part of a file.
  virtual FileExtent* extent() { return nullptr; }

 private:
  std::string_view peeked() const { return std::string_view(buffer_).substr(peeked_start_); }
  std::size_t produce_unless_ended(std::span<char> bytes);
  void peek_further();

  std::string name_;
  std::string buffer_;
  std::size_t peeked_start_ = 0;
  bool has_ended_ = false;
};

using Stream = std::unique_ptr<ByteStream>;

/// Called when a pipe has had nothing more for a moment.
using OnIdle = std::function<void()>;

/// The bytes of a file or a pipe, as they are. "-" is standard input, which can be opened only once.
Stream open_bytes(const std::string& path, OnIdle on_idle = {});

/// The `size` bytes of a file that start at `first`.
Stream range_of(std::shared_ptr<const RegularFile> file, std::uint64_t first, std::uint64_t size, std::string name);

Stream stream_of(std::string bytes, std::string name);

}  // namespace breakeven::datasets

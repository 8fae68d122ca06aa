#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace breakeven {

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Throws an InputError that names the file, what was tried and the cause in `errno`.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// Opens with open(2)'s flags. Like everything here, it throws an InputError that names the file.
Descriptor open_file(const std::filesystem::path& path, int flags);

/// Has the disk start on each stretch of this size as soon as it is written, so that a later sync has little to wait
/// for.
inline constexpr std::size_t write_back_bytes = std::size_t{4} << 20;
/// Call it after writing the bytes from `first` to `end`, which may be no more than one stretch.
void start_write_back(int descriptor, std::size_t first, std::size_t end);

void write_all(const Descriptor& file, std::span<const std::byte> bytes, const std::filesystem::path& name);

/// Reads to the end, so that pipes work too.
std::string read_file(const std::filesystem::path& path);

/// Writes a scratch file, with none of AtomicFile's care.
void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);
void make_folder(const std::filesystem::path& path);

/// A regular file, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(data_), size_}; }

  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(data_), size_ / sizeof(T)};
  }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A file that takes its name on commit(), whole, or never. A device or a pipe is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);

  /// Puts the contents on disk. Files that belong together are all flushed before the first is committed.
  void flush();
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  Descriptor file_;
  std::size_t size_ = 0;
};

void write_atomically(const std::filesystem::path& path, std::string_view text);

/// A new folder below `parent`, removed with its contents on destruction.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace breakeven

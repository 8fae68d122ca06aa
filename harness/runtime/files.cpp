#include "harness/runtime/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "harness/runtime/error.hpp"

namespace breakeven {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_file(const fs::path& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (file.get() < 0) throw_file_error(path, "open");
  return file;
}

void write_all(const Descriptor& file, std::span<const std::byte> bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_file_error(name, "write");
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

std::string read_file(const fs::path& path) {
  const Descriptor file = open_file(path, O_RDONLY);
  struct stat status {};
  fstat(file.get(), &status);
  std::string text(static_cast<std::size_t>(status.st_size) + 4096, '\0');
  std::size_t size = 0;
  while (true) {
    if (size == text.size()) text.resize(2 * size);
    const ssize_t count = read(file.get(), &text[size], text.size() - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_file_error(path, "read");
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  text.resize(size);
  return text;
}

void write_file(const fs::path& path, std::span<const std::byte> bytes) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC), bytes, path);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw InputError(fmt::format("{}: cannot create the folder: {}", path.string(), error.message()));
}

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file = open_file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw_file_error(path, "read");
  if (!S_ISREG(status.st_mode)) throw InputError(path.string() + ": cannot read: not a regular file");
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ == 0) return;
  data_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.get(), 0);
  if (data_ == MAP_FAILED) throw_file_error(path, "map");
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  if (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored)) {
    file_ = open_file(path_, O_WRONLY);
    return;
  }
  // Renaming onto a symbolic link would replace the link and leave its target stale.
  target_ = fs::exists(path_, ignored) ? fs::canonical(path_) : path_;
  draft_ = target_.parent_path() / fmt::format(".{}.{}.part", target_.filename().string(), getpid());
  file_ = Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file_.get() < 0) throw_file_error(path_, "create");
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) { write_all(file_, bytes, path_); }

void AtomicFile::flush() {
  if (!draft_.empty() && fdatasync(file_.get()) != 0) throw_file_error(path_, "write");
}

void AtomicFile::commit() {
  if (draft_.empty()) return;
  flush();
  if (rename(draft_.c_str(), target_.c_str()) != 0) throw_file_error(path_, "replace");
  draft_.clear();
}

void write_atomically(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(bytes_of(text));
  file.commit();
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  make_folder(parent);
  std::string name = (fs::absolute(parent) / "breakeven-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw_file_error(parent, "create a scratch folder");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace breakeven

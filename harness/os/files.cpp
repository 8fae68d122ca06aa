#include "harness/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "harness/os/drafts.hpp"
#include "harness/os/permissions.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/host/tool_phases.hpp"

namespace breakeven {

namespace fs = std::filesystem;

namespace {

constexpr const char* own_descriptors = "/proc/self/fd";

/// True for a path such as /dev/fd/1.
bool names_descriptor(const fs::path& path) {
  std::error_code absent;
  return fs::equivalent(path.parent_path(), own_descriptors, absent) && fs::is_symlink(path, absent);
}

/// Follows symbolic links, also to a file that does not exist yet, but not beyond one of this process's descriptors.
fs::path link_target(const fs::path& start) {
  constexpr int longest_chain = 40;  // as Linux has it
  fs::path path = start.has_parent_path() ? start : "." / start;
  std::error_code absent;
  for (int links = 0; fs::is_symlink(path, absent) && !names_descriptor(path); ++links) {
    if (links == longest_chain) throw InputError(start.string() + ": cannot create: its links form a loop");
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// Creates a hidden file beside `target`, and lists it as a draft. The path is empty on failure, with the cause in
/// errno.
std::pair<fs::path, Descriptor> create_draft(const fs::path& target, mode_t mode) {
  // A name may have 255 bytes, and the target's may have them all.
  constexpr std::size_t kept_bytes = 64;
  std::string stem = target.filename();
  if (stem.size() > kept_bytes) stem = "draft";
  const Uninterrupted guard;
  // Process numbers repeat between containers and machines.
  for (long number = getpid();; ++number) {
    const fs::path draft = target.parent_path() / fmt::format(".{}.{}.part", stem, number);
    Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (file.get() >= 0) {
      list_draft(draft);
      return {draft, std::move(file)};
    }
    if (errno != EEXIST) return {fs::path(), Descriptor()};
  }
}

}  // namespace

void throw_file_error(const std::filesystem::path& path, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, cause));
}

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
  // Renaming onto a symbolic link would replace the link and leave its target stale.
  const fs::path target = link_target(path_);
  // To open /dev/stdout anew would lose the place at which the shell has left it, as after `>>`.
  if (names_descriptor(target)) {
    file_ = Descriptor(fcntl(std::stoi(target.filename()), F_DUPFD_CLOEXEC, 0));
    if (file_.get() < 0) throw_file_error(path_, "open");
    return;
  }
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = open_file(path_, O_WRONLY);
    return;
  }
  if (!fs::status_known(status))
    throw InputError(fmt::format("{}: cannot create: {}", path_.string(), error.message()));
  target_ = target;
  std::tie(draft_, file_) = create_draft(target_, fs::exists(status) ? 0600 : 0666);
  if (draft_.empty()) throw_file_error(path_, "create");
  inherit_permissions(file_, target_);
}

AtomicFile::~AtomicFile() {
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  unlist_draft(draft_);
}

void start_write_back(int descriptor, std::size_t first, std::size_t end) {
  const std::size_t stretch = first / write_back_bytes;
  if (end / write_back_bytes > stretch)
    sync_file_range(descriptor, static_cast<off_t>(stretch * write_back_bytes), write_back_bytes,
                    SYNC_FILE_RANGE_WRITE);
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  const Phase phase(tool_phases::write);
  if (target_.empty()) return write_all(file_, bytes, path_);
  while (!bytes.empty()) {
    const std::span piece = bytes.first(std::min(bytes.size(), write_back_bytes - size_ % write_back_bytes));
    write_all(file_, piece, path_);
    start_write_back(file_.get(), size_, size_ + piece.size());
    bytes = bytes.subspan(piece.size());
    size_ += piece.size();
  }
}

void AtomicFile::flush() {
  const Phase phase(tool_phases::sync);
  if (!target_.empty() && fdatasync(file_.get()) != 0) throw_file_error(path_, "write");
}

void AtomicFile::commit() {
  if (target_.empty()) return;
  flush();
  if (rename(draft_.c_str(), target_.c_str()) != 0) throw_file_error(path_, "replace");
  unlist_draft(draft_);
  draft_.clear();
  target_.clear();
}

void write_atomically(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(bytes_of(text));
  file.commit();
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  make_folder(parent);
  // Among a user's files it is hidden, so that nothing takes it for input or for output.
  std::error_code absent;
  const bool is_hidden = parent != fs::temp_directory_path(absent);
  std::string name = (fs::absolute(parent) / (is_hidden ? ".breakeven-XXXXXX" : "breakeven-XXXXXX")).string();
  const Uninterrupted guard;
  if (mkdtemp(name.data()) == nullptr) throw_file_error(parent, "create a scratch folder");
  path_ = name;
  list_draft(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  unlist_draft(path_);
}

}  // namespace breakeven

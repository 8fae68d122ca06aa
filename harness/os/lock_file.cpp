#include "harness/os/lock_file.hpp"
#include "harness/os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "harness/os/drafts.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {

LockFile::LockFile(std::filesystem::path path) : path_(std::move(path)) {
  const Uninterrupted guard;
  int number = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  // Another user's lock file may be open only to reading, which is enough on a local file system.
  if (number < 0 && errno == EACCES) number = open(path_.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (number < 0) throw_file_error(path_.parent_path(), "write");
  file_ = Descriptor(number);

  // Some network file systems cannot lock at all, which is no reason to refuse them.
  if (flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
  // The last holder may have removed the file after it was opened here.
  struct stat opened {};
  struct stat named {};
  is_held_ = fstat(number, &opened) == 0 && stat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
  if (is_held_) list_draft(path_);
}

LockFile::~LockFile() {
  if (!is_held_) return;
  const Uninterrupted guard;
  unlink(path_.c_str());
  unlist_draft(path_);
}

}  // namespace breakeven

#pragma once

#include "harness/os/files.hpp"

namespace breakeven {

/// A lock between processes, as a file that exists only while it is held. Unlike a lock on a folder, it also works
/// between the machines that share a network file system. If its holder is killed, the next one takes the file over.
class LockFile {
 public:
  /// Tries once, and does not wait.
  explicit LockFile(std::filesystem::path path);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  bool is_held() const { return is_held_; }

 private:
  std::filesystem::path path_;
  Descriptor file_;
  bool is_held_ = false;
};

}  // namespace breakeven

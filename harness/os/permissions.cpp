#include "harness/os/permissions.hpp"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <vector>

namespace breakeven {

void inherit_permissions(const Descriptor& file, const std::filesystem::path& replaced) {
  struct stat old {};
  if (stat(replaced.c_str(), &old) != 0 || !(S_ISREG(old.st_mode) || S_ISDIR(old.st_mode))) return;

  constexpr auto same_owner = static_cast<uid_t>(-1);
  const bool keeps_group =
      fchown(file.get(), old.st_uid, old.st_gid) == 0 || fchown(file.get(), same_owner, old.st_gid) == 0;

  constexpr const char* list_name = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = getxattr(replaced.c_str(), list_name, list.data(), list.size());
  size > 0 ? fsetxattr(file.get(), list_name, list.data(), size, 0) : fremovexattr(file.get(), list_name);

  mode_t mode = old.st_mode & (S_ISDIR(old.st_mode) ? ALLPERMS : ACCESSPERMS);
  // The old group's rights were not meant for another group, which gets those of everybody else.
  if (!keeps_group) mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
  fchmod(file.get(), mode);
}

}  // namespace breakeven

#include "harness/tool/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <set>
#include <thread>

#include "harness/os/drafts.hpp"
#include "harness/os/lock_file.hpp"
#include "harness/os/permissions.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

struct Move {
  fs::path from;
  fs::path to;
  /// What an error calls the file.
  fs::path name;
};

/// Makes all the moves, or takes back those that were made and throws.
void move_all(const std::vector<Move>& moves) {
  const Uninterrupted guard;
  for (std::size_t done = 0; done < moves.size(); ++done) {
    std::error_code error;
    fs::rename(moves[done].from, moves[done].to, error);
    if (!error) continue;
    const std::string message = fmt::format("{}: cannot replace: {}", moves[done].name.string(), error.message());
    while (done-- > 0) fs::rename(moves[done].to, moves[done].from, error);
    throw InputError(message);
  }
}

/// Another command holds the lock only while it renames its files.
void wait_for_lock(std::optional<LockFile>& lock, const fs::path& folder) {
  while (!lock.emplace(folder / ".breakeven.lock").is_held()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

void remove_emptied_folders(const fs::path& root, const Names& removed) {
  for (const fs::path name : removed) {
    for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path())
      rmdir((root / folder).c_str());
  }
}

}  // namespace

bool holds_only(const fs::path& folder, const Names& names) {
  return std::ranges::all_of(fs::directory_iterator(folder), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return name.starts_with('.') || contains(names, name);
  });
}

std::string start_of_file(const fs::path& path, std::size_t count) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return "";
  std::string start(count, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), static_cast<std::streamsize>(count)).gcount());
  return start;
}

OutputFolder::OutputFolder(fs::path path, OutputRules rules) : path_(std::move(path)), rules_(std::move(rules)) {
  if (std::error_code absent; !fs::exists(path_, absent)) return;
  if (!fs::is_directory(path_)) throw InputError(path_.string() + ": it is no folder");
  std::optional<LockFile> lock;
  wait_for_lock(lock, path_);
  files_to_replace({});
}

void OutputFolder::write(const std::string& name, const std::function<void(AtomicFile&)>& fill) {
  const std::string draft = drafts() / name;
  try {
    fill(files_.emplace_back(draft));
    files_.back().flush();
  } catch (const InputError& error) {
    // The user knows the file by the name that it would have had.
    const std::string message = error.what();
    if (!message.starts_with(draft)) throw;
    throw InputError((path_ / name).string() + message.substr(draft.size()));
  }
}

fs::path OutputFolder::drafts() {
  if (!scratch_) make_folder(scratch_.emplace(path_).path() / "new");
  return scratch_->path() / "new";
}

Names OutputFolder::drafted_names() {
  const fs::path folder = drafts();
  Names names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(names, {}, [&](const std::string& name) { return std::ranges::find(rules_.names, name); });
  return names;
}

Names OutputFolder::files_to_replace(const Names& drafted) const {
  const bool is_own = rules_.is_own(path_);
  Names found;
  std::set<std::string> seen;
  for (const Names& names :
       {rules_.names, is_own && rules_.further_names ? rules_.further_names(path_) : Names(), drafted}) {
    for (const std::string& name : names) {
      const fs::file_status status = fs::symlink_status(path_ / name);
      if (!fs::exists(status)) continue;
      if (fs::is_directory(status))
        throw InputError((path_ / name).string() + ": it is a folder, where a file belongs; use another --out");
      if (!is_own) {
        throw InputError(fmt::format(
            "{}: it holds no earlier output of this command, and its {} would be overwritten; move that file, or use "
            "another --out",
            path_.string(), name));
      }
      if (seen.insert(name).second) found.push_back(name);
    }
  }
  return found;
}

void OutputFolder::commit() {
  for (AtomicFile& file : files_) file.commit();
  const Names drafted = drafted_names();
  std::optional<LockFile> lock;
  wait_for_lock(lock, path_);
  const Names replaced = files_to_replace(drafted);

  // All old files leave before a new one comes. The main file is the first to leave and the last to come.
  std::vector<Move> moves;
  for (const std::string& name : replaced)
    moves.push_back({path_ / name, scratch_->path() / std::to_string(moves.size()), path_ / name});
  for (auto name = drafted.rbegin(); name != drafted.rend(); ++name) {
    const fs::path target = path_ / *name;
    inherit_permissions(open_file(drafts() / *name, O_RDONLY), target);
    make_folder(target.parent_path());
    moves.push_back({drafts() / *name, target, target});
  }
  move_all(moves);
  remove_emptied_folders(path_, replaced);
}

}  // namespace breakeven

#include "datasets/catalogue/fetch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>

#include "datasets/catalogue/debian_package.hpp"
#include "datasets/catalogue/download.hpp"
#include "datasets/catalogue/recipes.hpp"
#include "datasets/io/input.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/names.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

/// An archive's names come normalised, so one that starts with a piece's folder cannot lead out of the set.
void take_from(const fs::path& download, const std::string& url, const Recipe& recipe, Files& files) {
  const Piece& first = *std::ranges::find(recipe, url, &Piece::url);
  if (first.from.empty()) {
    files[first.to] = read_file(download);
    return;
  }
  const ScratchFolder scratch;
  const fs::path archive = url.ends_with(".deb") ? scratch.path() / "data" : download;
  if (archive != download) write_file(archive, bytes_of(data_of_debian_package(download)));
  for_each_file(archive, [&](const std::string& name, std::string contents) {
    const auto piece = std::ranges::find_if(recipe, [&](const Piece& each) {
      return each.url == url && (each.from.ends_with('/') ? name.starts_with(each.from) : name == each.from);
    });
    if (piece != recipe.end() && !is_clutter(name))
      files[piece->to + name.substr(piece->from.size())] = std::move(contents);
  });
}

Files gather(const RealSet& set, const Recipe& recipe, const Downloads& downloads) {
  Names urls;
  for (const Piece& piece : recipe) add_once(urls, piece.url);
  for (const std::string& url : urls) downloads.get(url);
  try {
    Files files;
    for (const std::string& url : urls) take_from(downloads.get(url), url, recipe, files);
    Files checksums;
    for (const auto& [name, contents] : files) checksums[name] = checksum(contents);
    set.require_checksum(checksums, "the download");
    return files;
  } catch (const InputError&) {
    for (const std::string& url : urls) downloads.forget(url);
    throw;
  }
}

}  // namespace

Downloads::Downloads(std::string set, FetchOptions options)
    : set_(std::move(set)), options_(std::move(options)), folder_(options_.folder / ".downloads" / set_) {
  make_folder(folder_);
  lock_ = open_file(folder_.string() + ".lock", O_RDWR | O_CREAT);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("another process is fetching {} into {}", set_, options_.folder.string()));
  }
}

fs::path Downloads::file_of(const std::string& url) const { return folder_ / checksum(url); }

fs::path Downloads::get(const std::string& url) const {
  const std::string_view mirror =
      std::string_view(options_.mirror).substr(0, options_.mirror.find_last_not_of('/') + 1);
  const std::string address = mirror.empty() ? url : fmt::format("{}/{}", mirror, url.substr(url.find("//") + 2));
  if (!fs::exists(file_of(url))) options_.say(fmt::format("{}: downloading {}", set_, address), true);
  const auto progress = [&](std::uint64_t done, std::uint64_t total) {
    const std::string whole = total == 0 ? "" : " of " + format_bytes(static_cast<double>(total));
    options_.say(fmt::format("{}: {}{}", set_, format_bytes(static_cast<double>(done)), whole), false);
  };
  const auto pausing = [&](std::chrono::seconds pause, const std::string& cause) {
    options_.say(fmt::format("{}: {}; trying again in {} s", set_, cause, pause.count()), true);
  };
  download(address, file_of(url), {progress, pausing});
  return file_of(url);
}

void Downloads::forget(const std::string& url) const {
  fs::remove(file_of(url));
  fs::remove(file_of(url).string() + ".part");
}

fs::path Downloads::new_draft() const {
  fs::remove_all(folder_ / "draft");
  make_folder(folder_ / "draft");
  return folder_ / "draft";
}

void Downloads::publish() const {
  const fs::path target = options_.folder / set_;
  if (fs::exists(target)) {
    // It failed its checksum, perhaps because the user keeps files of their own in it.
    fs::path aside = target.string() + ".old";
    while (fs::exists(aside)) aside += ".old";
    fs::rename(target, aside);
    options_.say(fmt::format("{}: the copy that was there is now {}", set_, aside.string()), true);
  }
  fs::rename(folder_ / "draft", target);
  fs::remove_all(folder_);
}

void fetch(const RealSet& set, const FetchOptions& options) {
  const Downloads downloads(set.name, options);
  Names failures;
  for (const Recipe& recipe : recipes_of(set.name)) {
    Files files;
    try {
      files = gather(set, recipe, downloads);
    } catch (const InputError& error) {
      failures.emplace_back(error.what());
      continue;
    }
    const fs::path draft = downloads.new_draft();
    for (const auto& [name, contents] : files) {
      make_folder((draft / name).parent_path());
      write_file(draft / name, bytes_of(contents));
    }
    downloads.publish();
    return;
  }
  throw InputError(join(failures, "; and from its other source: "));
}

}  // namespace breakeven::datasets

#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "datasets/catalogue/catalogue.hpp"
#include "harness/os/files.hpp"

namespace breakeven::datasets {

struct FetchOptions {
  /// The set becomes a folder in this one.
  std::filesystem::path folder;
  /// If given, https://HOST/PATH is asked for as MIRROR/HOST/PATH.
  std::string mirror;
  /// Takes a line of progress, or a `lasting` remark.
  std::function<void(const std::string& line, bool lasting)> say;
};

/// The downloads of one set. They outlive an interruption, and one process holds them at a time.
class Downloads {
 public:
  Downloads(std::string set, FetchOptions options);

  std::filesystem::path get(const std::string& url) const;
  void forget(const std::string& url) const;

  /// An empty folder for the set's files. publish() puts it in the set's place, and removes the downloads.
  std::filesystem::path new_draft() const;
  void publish() const;

 private:
  std::filesystem::path file_of(const std::string& url) const;

  std::string set_;
  FetchOptions options_;
  std::filesystem::path folder_;
  Descriptor lock_;
};

/// Writes the set only if it has the catalogue's checksum.
void fetch(const RealSet& set, const FetchOptions& options);

}  // namespace breakeven::datasets

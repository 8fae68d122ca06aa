#pragma once

#include <filesystem>

#include "harness/measure/json.hpp"

namespace breakeven {

/// The results of single processes, for cases that still wait for more before they get their row. They are kept in the
/// run's folder, so that an interrupted run loses none of them.
class PendingProcesses {
 public:
  explicit PendingProcesses(const std::filesystem::path& run) : folder_(run / ".pending") {}

  /// In their order. There are none if they were measured under another policy, or if their file is damaged.
  std::vector<Result> read(const std::string& id, const Policy& policy) const;

  /// Returns once they are on disk.
  void write(const std::string& id, const Policy& policy, std::vector<Result> results) const;

  void drop(const std::string& id) const;

 private:
  std::filesystem::path file_of(const std::string& id) const;

  std::filesystem::path folder_;
};

}  // namespace breakeven

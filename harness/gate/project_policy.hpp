#pragma once

#include <filesystem>
#include <optional>

#include "harness/runtime/names.hpp"

namespace breakeven {

inline constexpr int policy_format_version = 1;
inline constexpr const char* policy_file_name = "breakeven.toml";
/// How `ab` drives a side. The first is for programs that have `ab` themselves.
inline const Names adapter_names{"breakeven", "gbench", "command", "json"};

/// A project's breakeven.toml. Cases are chosen by patterns, in which `*` stands for any text.
struct ProjectPolicy {
  struct Threshold {
    Names cases;
    double share;
  };
  struct Acceptance {
    Names cases;
    double up_to;
    std::string reason;
  };
  /// Replaces whole parts of an id.
  struct Rename {
    std::string from;
    std::string to;
    std::string reason;
  };
  struct Removal {
    Names cases;
    std::string reason;
  };
  struct Build {
    std::string command;
    std::filesystem::path binary;
  };

  /// Empty if there is none.
  std::filesystem::path file;
  double threshold = 0.05;
  /// "pass", "fail", or empty for an exit code of its own.
  std::string undecided;
  /// What `ab` measures by default. Files are named from the policy's folder.
  Names suite;
  std::string adapter = adapter_names.front();
  std::optional<Build> build;
  std::vector<Threshold> thresholds;
  std::vector<Acceptance> accepted;
  std::vector<Rename> renames;
  std::vector<Removal> removed;

  /// The last entry that matches counts.
  double threshold_for(const std::string& id) const;

  /// The most generous entry that matches.
  std::optional<Acceptance> acceptance_for(const std::string& id) const;

  /// Why a case was taken out of the suite on purpose. Empty if it was not.
  std::string removal_of(const std::string& id) const;

  /// What an older id is called today, and why.
  Rename renamed(const std::string& id) const;

  /// What the file said at a commit. If git cannot tell, or the file was missing or broken, the defaults.
  ProjectPolicy as_of(const std::string& commit) const;

  /// The policy for slowdowns after a commit. What that commit had accepted already is spent, and cannot excuse more.
  ProjectPolicy after(const std::string& commit) const;

  /// Says if the file has changed since a commit, or if spent acceptances cannot be told.
  Names cautions_since(const std::string& commit) const;
};

/// Throws an InputError with the line of the first mistake.
ProjectPolicy read_policy(const std::filesystem::path& file);

/// The policy in this folder or the nearest above it within the repository, or else the defaults.
ProjectPolicy find_policy();

bool matches_any(const Names& patterns, const std::string& id);

/// Reads 5% or 0.05. `what` names it in an InputError.
double parse_share(const std::string& what, std::string_view text);

}  // namespace breakeven

#include "harness/gate/project_policy.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "harness/gate/git.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/sweep/toml_field.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

std::string filled(const Field& field) {
  if (field.text().find_first_not_of(" \t\n") == std::string::npos)
    field.fail(fmt::format("'{}' is empty", field.key()));
  return field.text();
}

Names texts_of(const Field& field) {
  Names texts;
  for (const Field& element : field.elements()) texts.push_back(filled(element));
  if (texts.empty()) field.fail(fmt::format("'{}' is empty", field.key()));
  return texts;
}

double share_of(const Field& field) {
  const std::string text = field.scalar();
  return field.located([&] { return parse_share(field.key(), text); });
}

ProjectPolicy::Build read_build(const Field& table) {
  table.entries({"command", "binary"});
  const fs::path binary = fs::path(filled(table.at("binary"))).lexically_normal();
  if (binary.is_absolute() || *binary.begin() == "..") {
    table.at("binary").fail("'binary' must lie below the policy's folder, or both sides would run the same one");
  }
  return {filled(table.at("command")), binary};
}

ProjectPolicy policy_in(const toml::table& table, const fs::path& file) {
  const Field root(table, "");
  root.require_version("policies", policy_format_version);
  root.entries({"version", "threshold", "undecided", "suite", "adapter", "build", "thresholds", "accepted", "renames",
                "removed"});
  ProjectPolicy policy{fs::absolute(file)};
  if (root.find("threshold")) policy.threshold = share_of(root.at("threshold"));
  if (root.find("undecided")) policy.undecided = root.at("undecided").one_of({"pass", "fail"});
  if (root.find("suite")) policy.suite = texts_of(root.at("suite"));
  if (root.find("adapter")) policy.adapter = root.at("adapter").one_of(adapter_names);
  if (root.find("build")) policy.build = read_build(root.at("build"));
  for (const Field& entry : root.elements_of("thresholds")) {
    entry.entries({"cases", "threshold", "reason"});
    policy.thresholds.push_back({texts_of(entry.at("cases")), share_of(entry.at("threshold"))});
  }
  for (const Field& entry : root.elements_of("accepted")) {
    entry.entries({"cases", "up_to", "reason"});
    policy.accepted.push_back({texts_of(entry.at("cases")), share_of(entry.at("up_to")), filled(entry.at("reason"))});
  }
  for (const Field& entry : root.elements_of("renames")) {
    entry.entries({"from", "to", "reason"});
    policy.renames.push_back({filled(entry.at("from")), filled(entry.at("to")), filled(entry.at("reason"))});
  }
  for (const Field& entry : root.elements_of("removed")) {
    entry.entries({"cases", "reason"});
    policy.removed.push_back({texts_of(entry.at("cases")), filled(entry.at("reason"))});
  }
  return policy;
}

}  // namespace

double ProjectPolicy::threshold_for(const std::string& id) const {
  const auto entry = std::find_if(thresholds.rbegin(), thresholds.rend(),
                                  [&](const Threshold& each) { return matches_any(each.cases, id); });
  return entry == thresholds.rend() ? threshold : entry->share;
}

std::optional<ProjectPolicy::Acceptance> ProjectPolicy::acceptance_for(const std::string& id) const {
  std::optional<Acceptance> widest;
  for (const Acceptance& each : accepted) {
    if (matches_any(each.cases, id) && (!widest || each.up_to > widest->up_to)) widest = each;
  }
  return widest;
}

std::string ProjectPolicy::removal_of(const std::string& id) const {
  const auto entry = std::ranges::find_if(removed, [&](const Removal& each) { return matches_any(each.cases, id); });
  return entry == removed.end() ? "" : entry->reason;
}

ProjectPolicy::Rename ProjectPolicy::renamed(const std::string& id) const {
  Rename all{id, id};
  for (const Rename& each : renames) {
    const std::size_t place = fmt::format(":{}:", all.to).find(fmt::format(":{}:", each.from));
    if (place == std::string::npos) continue;
    all.to.replace(place, each.from.size(), each.to);
    all.reason = each.reason;
  }
  return all;
}

ProjectPolicy ProjectPolicy::as_of(const std::string& commit) const try {
  if (file.empty() || commit.empty()) return {};
  const auto text = ask_git(file.parent_path(),
                            {"show", "--end-of-options", fmt::format("{}:./{}", commit, file.filename().string())});
  return policy_in(parse_toml(text.value_or(""), commit), file);
} catch (const InputError&) {
  return {};
}

ProjectPolicy ProjectPolicy::after(const std::string& commit) const {
  ProjectPolicy left = *this;
  if (accepted.empty()) return left;
  // The reason is left aside, or mending a typo in it would make the entry new.
  for (const Acceptance& spent : as_of(commit).accepted) {
    const auto twin = std::ranges::find_if(
        left.accepted, [&](const Acceptance& each) { return each.cases == spent.cases && each.up_to == spent.up_to; });
    if (twin != left.accepted.end()) left.accepted.erase(twin);
  }
  return left;
}

Names ProjectPolicy::cautions_since(const std::string& commit) const {
  if (file.empty()) return {};
  const std::string name = file.filename();
  if (!find_commit(file.parent_path(), commit)) {
    return accepted.empty() ? Names()
                            : Names{
                                  "The base's commit is not in the policy's repository, so the accepted slowdowns may "
                                  "be spent ones."};
  }
  const bool is_unchanged = ask_git(file.parent_path(), {"diff", "--quiet", commit, "--", name}).has_value();
  return is_unchanged ? Names() : Names{name + " has changed since the base, and the new one applies."};
}

ProjectPolicy read_policy(const fs::path& file) { return policy_in(parse_toml_file(file), file); }

ProjectPolicy find_policy() {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (fs::exists(folder / policy_file_name))
      return read_policy((folder / policy_file_name).lexically_relative(fs::current_path()));
    if (fs::exists(folder / ".git") || folder == folder.root_path()) return {};
  }
}

bool matches_any(const Names& patterns, const std::string& id) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return fnmatch(pattern.c_str(), id.c_str(), 0) == 0; });
}

double parse_share(const std::string& what, std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const std::optional<double> number =
      parse_number(is_percent ? text.substr(0, text.find_last_not_of(" %") + 1) : text);
  // A bare 5 is far more likely to mean 5% than 500%.
  if (!number || *number <= 0 || (!is_percent && *number >= 1)) {
    throw InputError(fmt::format("{} must be a percentage such as 5%, or between 0 and 1, not '{}'", what, text));
  }
  return is_percent ? *number / 100 : *number;
}

}  // namespace breakeven

#include "harness/store/report_files.hpp"

#include "harness/runtime/error.hpp"
#include "harness/store/run_folder.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

// A page has its title within this many bytes.
constexpr std::size_t head_bytes = 1024;

bool has_markdown_report(const fs::path& folder) {
  return start_of_file(folder / "report.md", head_bytes).starts_with("# Does the GPU pay?\n");
}

bool holds_report(const fs::path& folder) {
  return has_title(folder / "report.html", "Does the GPU pay?") || has_markdown_report(folder);
}

/// report.md shows each figure on a line such as `![name](figures/name.svg)`. Other files in figures/ are the user's.
Names figures_of_report(const fs::path& folder) {
  if (!has_markdown_report(folder)) return {};
  constexpr std::string_view before = "](figures/";
  constexpr std::string_view after = ".svg)";
  Names names;
  for (const std::string& line : split(read_file(folder / "report.md"), '\n')) {
    const std::size_t link = line.rfind(before);
    if (!line.starts_with("![") || link == std::string::npos || !line.ends_with(after)) continue;
    const std::size_t start = link + before.size();
    const std::string name = percent_decode(line.substr(start, line.size() - after.size() - start));
    if (contains(name, '/')) continue;
    for (const char* extension : {".svg", ".png", ".pdf", ".csv"}) names.push_back("figures/" + name + extension);
  }
  return names;
}

/// The figures, and below a page that sets runs side by side, their reports in the folders 1, 2 and so on.
Names further_files(const fs::path& folder) {
  Names names = figures_of_report(folder);
  if (!has_title(folder / "report.html", "Does the GPU pay? Side by side")) return names;
  names.emplace_back("agreement.csv");
  for (int number = 1;; ++number) {
    const fs::path inner = std::to_string(number);
    if (!holds_report(folder / inner) || holds_run(folder / inner)) return names;
    for (const Names& own : {report_file_names(), figures_of_report(folder / inner)}) {
      for (const std::string& name : own) names.push_back(inner / name);
    }
  }
}

}  // namespace

bool has_title(const fs::path& page, const std::string& title) {
  return start_of_file(page, head_bytes).find("<title>" + title) != std::string::npos;
}

Names report_file_names() {
  return {"report.html", "report.md",    "summary.md",   "claims.csv",
          "targets.csv", "overview.svg", "overview.png", "overview.pdf"};
}

bool holds_run(const fs::path& folder) try {
  return fs::is_regular_file(folder / "run.json") && read_run_record(folder / "run.json").is_object();
} catch (const InputError&) {
  return false;
}

OutputRules report_rules() {
  return {report_file_names(), [](const fs::path& folder) { return holds_report(folder) || holds_run(folder); },
          further_files};
}

}  // namespace breakeven

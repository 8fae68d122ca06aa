#include <fmt/format.h>
#include <unistd.h>

#include "harness/cli/commands.hpp"
#include "harness/measure/resources.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/csv.hpp"
#include "harness/store/report_files.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/store/stored_run.hpp"
#include "harness/store/table.hpp"
#include "harness/sweep/channel.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// `run` is the one whose report may go there, if any.
void refuse_other_run(const fs::path& out, const fs::path& run = {}) {
  if (std::error_code absent; holds_run(out) && !fs::equivalent(out, run, absent))
    throw InputError(out.string() + ": it holds a run, whose own report would be lost");
}

/// Such a run is part of the product, and may be read-only.
bool is_shipped(const fs::path& run) {
  std::error_code absent;
  return fs::equivalent(fs::canonical(run).parent_path(), resource("results"), absent);
}

/// How many of a run's ratios and verdicts have each outcome.
using Tally = std::map<std::string, int>;

std::string tally_text(const Tally& tally) {
  Names parts;
  for (const auto& [outcome, count] : tally) parts.push_back(fmt::format("{}: {}", outcome, count));
  return parts.empty() ? "none in common" : join(parts, "; ");
}

std::string finding_text(const std::string& cell) {
  if (const std::optional<double> ratio = parse_number(cell)) return fmt::format("{:.3g}x", *ratio);
  return cell.empty() ? "no value at paper scale" : cell;
}

/// Returns the exit code, for which only the headlines count. One that differs outweighs one that is missing.
int print_agreement(const fs::path& file) {
  const CsvTable table(file);
  Tally headlines;
  Tally others;
  std::string obstacles;
  for (std::size_t row = 0; row < table.records().size(); ++row) {
    const auto cell = [&](const char* column) { return plain_text(table.text(row, column)); };
    const bool is_headline = cell("headline") == "true";
    ++(is_headline ? headlines : others)[cell("outcome")];
    if (is_headline && (cell("outcome") == "differs" || cell("outcome") == "missing")) {
      obstacles += fmt::format("  run {}, {}, {}: {}, against {}\n", cell("run"), cell("experiment"), cell("what"),
                               finding_text(cell("value")), finding_text(cell("reference")));
    }
  }
  fmt::print("Headlines against the last run: {}\n{}Other ratios and verdicts: {}\n", tally_text(headlines), obstacles,
             tally_text(others));
  if (headlines.contains("differs")) return exit_code::regression;
  return headlines.contains("missing") ? exit_code::undecided : exit_code::done;
}

class ReportCommand final : public Command {
 public:
  Usage usage() override {
    return {"report",
            "Draw figures and the report from result files alone; say whether several runs agree with the last",
            "breakeven report runs/paper results/reference --out runs/both",
            {{"run", &runs_, "Folders of results", "DIR", true},
             {"--out", &out_, "Write everything here, and leave the runs' folders alone", "DIR"}}};
  }

  int run() override {
    if (runs_.size() > 1) return draw_side_by_side();
    require_run(runs_.front());
    if (out_.empty() && access(runs_.front().c_str(), W_OK) != 0)
      throw InputError(runs_.front() + ": you may not write there; name another folder in --out");
    draw_report(runs_.front(), out_.empty() ? runs_.front() : out_);
    return exit_code::done;
  }

 private:
  int draw_side_by_side() const {
    for (const std::string& run : runs_) require_run(run);
    const fs::path page = out_.empty() ? RunFolder::fresh_path("runs") : fs::path(out_);
    refuse_other_run(page);
    OutputFolder page_folder(page, report_rules());
    std::list<OutputFolder> run_folders;
    std::vector<fs::path> reports;
    Names arguments{page_folder.drafts()};
    for (const std::string& run : runs_) {
      const std::string number = std::to_string(reports.size() + 1);
      const bool is_in_place = out_.empty() && !is_shipped(run);
      refuse_other_run(reports.emplace_back(is_in_place ? fs::path(run) : page / number), run);
      arguments.push_back(run);
      arguments.push_back(is_in_place ? run_folders.emplace_back(run, report_rules()).drafts()
                                      : page_folder.drafts() / number);
    }
    if (!run_plots("breakeven_plots.machines", arguments, "the reports", "the same command"))
      throw InputError("the runs were not set side by side");
    for (OutputFolder& folder : run_folders) folder.commit();
    page_folder.commit();
    for (const fs::path& report : reports) fmt::print("Report: {}\n", (report / "report.html").string());
    fmt::print("Side by side: {}\n", (page / "report.html").string());
    return print_agreement(page / "agreement.csv");
  }

  Names runs_;
  std::string out_;
};

}  // namespace

bool run_module(const std::string& python, const std::string& module, const Names& arguments) {
  const fs::path package = resource("plots/breakeven_plots");
  if (!fs::exists(package)) throw InputError(missing_resource(package));
  // `-m` would put the current folder first on the path, where a user's csv.py hides Python's.
  const char* start =
      "import os, runpy, sys; sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]; "
      "os.environ['BREAKEVEN_EXECUTABLE'] = sys.argv.pop(1); runpy.run_module(sys.argv.pop(1), run_name='__main__')";
  Names command{python, "-c", start, package.parent_path(), fmt::format("/proc/{}/exe", getpid()), module, "--"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  // On a signal, Python has to end before its drafts are removed, or it would go on writing them.
  catch_interrupts();
  Child child(command);
  child.channel.receive();  // Python sends nothing, so this returns when it ends
  const bool has_succeeded = child.process.wait().clean();
  throw_if_interrupted();
  return has_succeeded;
}

bool run_plots(const std::string& module, const Names& arguments, const std::string& what, const std::string& retry) {
  const auto python = find_python({"matplotlib", "jinja2"});
  if (!python) {
    throw InputError(
        fmt::format("{} needs a Python with matplotlib and Jinja2: install them or set BREAKEVEN_PYTHON, then run {}",
                    what, retry));
  }
  std::fflush(stdout);
  fmt::print(stderr, "Drawing {}\n", what);
  return run_module(*python, module, arguments);
}

void draw_report(const fs::path& run, const fs::path& out) {
  refuse_other_run(out, run);
  OutputFolder folder(out, report_rules());
  if (!run_plots("breakeven_plots", {run, folder.drafts()}, "the report",
                 fmt::format("'breakeven report {}'", run.string()))) {
    throw InputError(run.string() + ": no report was drawn");
  }
  folder.commit();
  fmt::print("Report: {}\n", (out / "report.html").string());
}

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace breakeven

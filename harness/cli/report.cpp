#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/measure/resources.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/process.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/store/stored_run.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

class ReportCommand final : public Command {
 public:
  Usage usage() override {
    return {"report",
            "Draw figures and the report from result files alone; set several runs side by side",
            "breakeven report runs/paper results/reference --out runs/both",
            {{"run", &runs_, "Folders of results", "DIR", true},
             {"--out", &out_, "Write everything here, and leave the runs' folders alone", "DIR"}}};
  }

  int run() override {
    runs_.size() == 1 ? draw_report(runs_.front(), out_.empty() ? runs_.front() : out_) : draw_side_by_side();
    return exit_code::done;
  }

 private:
  void draw_side_by_side() const {
    for (const std::string& run : runs_) require_run(run);
    const fs::path page = out_.empty() ? RunFolder::fresh_path("runs") : fs::path(out_);
    if (fs::exists(page / "run.json")) throw InputError(out_ + ": it holds a run, whose own report would be lost");
    Names arguments{page.string()};
    for (std::size_t i = 0; i < runs_.size(); ++i)
      arguments.insert(arguments.end(), {runs_[i], out_.empty() ? runs_[i] : (page / std::to_string(i + 1)).string()});
    if (!run_plots("breakeven_plots.machines", arguments, "the reports", "the same command"))
      throw InputError("the runs were not set side by side");
    for (std::size_t i = 2; i < arguments.size(); i += 2)
      fmt::print("Report: {}\n", (fs::path(arguments[i]) / "report.html").string());
    fmt::print("Side by side: {}\n", (page / "report.html").string());
  }

  Names runs_;
  std::string out_;
};

}  // namespace

bool run_plots(const std::string& module, const Names& arguments, const std::string& what, const std::string& retry) {
  const auto python = find_python({"matplotlib", "jinja2"});
  if (!python) {
    throw InputError(
        fmt::format("{} needs a Python with matplotlib and Jinja2: install them or set BREAKEVEN_PYTHON, then run {}",
                    what, retry));
  }
  std::fflush(stdout);
  fmt::print(stderr, "Drawing {}\n", what);
  const fs::path package = resource("plots/breakeven_plots");
  if (!fs::exists(package)) throw InputError(missing_resource(package));
  // `-m` would put the current folder first on the path, where a user's csv.py hides Python's.
  const char* start = "import runpy, sys; sys.path.pop(0); runpy.run_module(sys.argv.pop(1), run_name='__main__')";
  Names command{*python, "-c", start, module, "--"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Process({.command = command, .environment = {python_path_with(package.parent_path()), "PYTHONSAFEPATH"}})
      .wait()
      .clean();
}

void draw_report(const fs::path& run, const fs::path& out) {
  require_run(run);
  if (!run_plots("breakeven_plots", {run.string(), out.string()}, "the report",
                 fmt::format("'breakeven report {}'", run.string()))) {
    throw InputError(run.string() + ": no report was drawn");
  }
  fmt::print("Report: {}\n", (out / "report.html").string());
}

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace breakeven

#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/measure/build_info.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/process.hpp"

namespace breakeven {
namespace {

class ReportCommand final : public Command {
 public:
  Usage usage() override {
    return {"report",
            "Draw figures and the report from result files alone",
            "breakeven report runs/paper",
            {{"run", &runs_, "Folders of results; each gets its own report", "DIR", true},
             {"--out", &out_, "Write the report of one run here, and leave its folder alone", "DIR"}}};
  }

  int run() override {
    if (!out_.empty() && runs_.size() > 1) throw InputError("--out takes the report of one run");
    for (const std::string& run : runs_) draw_report(run, out_.empty() ? run : out_);
    return exit_code::done;
  }

 private:
  Names runs_;
  std::string out_;
};

}  // namespace

void draw_report(const std::filesystem::path& run, const std::filesystem::path& out) {
  if (!std::filesystem::exists(run / "run.json"))
    throw InputError(run.string() + ": it has no run.json, so it is no run");
  const auto python = find_python({"matplotlib", "jinja2"});
  if (!python) {
    throw InputError(
        fmt::format("the report needs a Python with matplotlib and Jinja2: install them or set "
                    "BREAKEVEN_PYTHON, then run 'breakeven report {}'",
                    run.string()));
  }
  std::fflush(stdout);
  fmt::print(stderr, "Drawing the report\n");
  const Ending ending = Process({.command = {*python, "-m", "breakeven_plots", "--", run.string(), out.string()},
                                 .environment = {python_path_with(resource_root() / "plots")}})
                            .wait();
  if (!ending.clean()) throw InputError(run.string() + ": no report was drawn");
  fmt::print("Report: {}\n", (out / "report.html").string());
}

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace breakeven

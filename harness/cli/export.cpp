#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/os/files.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/store/exports.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

/// Python writes these, since it has the verdicts.
const Names table_formats{"csv", "latex"};

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {"export",
            "Print runs' cases as one table, their claims as LaTeX, or a run's times in the JSON of another tool",
            "breakeven export runs/paper results/reference --format csv > cases.csv",
            {{"run", &runs_, "Folders of results; the JSON formats take one", "DIR", true},
             {"--format", &format_, "csv, latex, gbench, bencher or github-action", "FORMAT", true}}};
  }

  int run() override {
    Names formats = table_formats;
    formats.insert(formats.end(), export_format_names.begin(), export_format_names.end());
    index_of("format", format_, formats);
    if (contains(table_formats, format_)) return print_table();
    if (runs_.size() > 1) throw InputError(fmt::format("--format {} takes one run", format_));
    return print_json(runs_.front());
  }

 private:
  int print_table() const {
    for (const std::string& run : runs_) require_run(run);
    const auto python = find_python({});
    if (!python)
      throw InputError(fmt::format("--format {} needs Python: install it, or set BREAKEVEN_PYTHON", format_));
    const ScratchFolder scratch;
    Names arguments{format_, scratch.path() / "table"};
    arguments.insert(arguments.end(), runs_.begin(), runs_.end());
    if (!run_module(*python, "breakeven_plots.export", arguments)) return exit_code::bad_input;
    print(read_file(scratch.path() / "table"));
    return exit_code::done;
  }

  int print_json(const std::string& folder) const {
    const auto format = parse_enum<ExportFormat>("format", format_, export_format_names);
    const StoredRun run = read_stored_run(folder);
    fmt::print("{}\n", json_text(export_run(run, format), 1));

    if (run.record.contains("shard"))
      tell({folder + " is one shard of a run; 'merge' the shards to export every case"});

    // A tracker would take a disturbed time for a regression.
    Names disturbed;
    for (const StoredCase& c : run.cases) {
      if (c.is_disturbed()) disturbed.push_back(fmt::format("left out {}: other work disturbed it", c.id));
    }
    tell(disturbed);

    // None of the readers fails a job over a case that is missing.
    Names faults;
    for (const StoredCase& c : run.cases) {
      if (c.is_bad()) faults.push_back(fmt::format("left out {}: {}", c.id, c.status_name()));
    }
    if (std::ranges::none_of(run.cases, &StoredCase::is_timed)) faults.emplace_back("no case has a time");
    tell(faults);
    return faults.empty() ? exit_code::done : exit_code::case_failed;
  }

  Names runs_;
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace breakeven

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/store/exports.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {"export",
            "Print a run's times in the JSON of another tool",
            "breakeven export runs/main --format bencher > results.json",
            {{"run", &run_, "A folder of results", "DIR", true},
             {"--format", &format_, "gbench, bencher or github-action", "FORMAT", true}}};
  }

  int run() override {
    const auto format = parse_enum<ExportFormat>("format", format_, export_format_names);
    const StoredRun run = read_stored_run(run_);
    fmt::print("{}\n", json_text(export_run(run, format), 1));

    if (run.record.contains("shard")) tell({run_ + " is one shard of a run; 'merge' the shards to export every case"});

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

 private:
  std::string run_;
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace breakeven

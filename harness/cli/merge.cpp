#include <fmt/format.h>

#include "harness/cli/sweep_command.hpp"
#include "harness/store/privacy.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/store/shards.hpp"

namespace breakeven {
namespace {

class MergeCommand final : public Command {
 public:
  Usage usage() override {
    return {"merge",
            "Join the shards of a run",
            "breakeven merge runs/shard-* --out runs/whole",
            {{"shard", &shards_, "The shards' folders, or a folder that holds them", "DIR", true},
             {"--out", &out_, "A new folder for the whole run", "DIR", true},
             {"--machine", &machine_, "Treat all shards as those of one machine with this name", "LABEL"},
             no_report_option(no_report_)}};
  }

  int run() override {
    std::vector<StoredRun> shards;
    for (const std::string& folder : shards_) std::ranges::move(read_stored_runs(folder), std::back_inserter(shards));
    std::size_t cases = 0;
    std::size_t bad = 0;
    for (StoredRun& shard : shards) {
      if (!machine_.empty()) shard.record["machine"]["label"] = without_homes(machine_);
      cases += shard.cases.size();
      bad += static_cast<std::size_t>(std::ranges::count_if(shard.cases, &StoredCase::is_bad));
    }
    const Json record = merge_shards(shards, out_);
    fmt::print("{} cases from {} shards, {} of them wrong or failed\nResults: {}\n", cases, shards.size(), bad, out_);
    return finish_with_report(out_, !no_report_ && std::ranges::any_of(record.at("experiments"), has_figure), bad == 0);
  }

 private:
  Names shards_;
  std::string out_;
  std::string machine_;
  bool no_report_ = false;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace breakeven

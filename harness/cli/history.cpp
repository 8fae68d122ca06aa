#include <fmt/format.h>

#include "harness/adapters/result_files.hpp"
#include "harness/cli/options/gate_options.hpp"
#include "harness/gate/git.hpp"
#include "harness/gate/trend_summary.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/runtime/error.hpp"
#include "harness/store/report_files.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

Option store_option(std::string& text) { return {"--store", &text, "The history's folder", "PATH", true}; }

void describe_commit(HistoryEntry& entry) {
  entry.commit_date = entry.date;
  const auto commit = find_commit(".", entry.commit);
  if (!commit) return;
  const auto field = [&](const std::string& format) {
    return ask_git(".", {"log", "-1", "--no-show-signature", "--format=" + format, *commit}).value();
  };
  entry.subject = field("%s");
  entry.commit_date = date_text(std::stoll(field("%ct")));
  entry.ancestors = std::stoull(ask_git(".", {"rev-list", "--count", *commit}).value_or("0"));
}

HistoryEntry entry_for(const StoredRun& run) {
  const Json& record = run.record;
  const Json driver = record.value("/machine/gpu/driver"_json_pointer, Json());
  HistoryEntry entry{.machine = machine_name(record.at("machine")),
                     .date = run.text("date"),
                     .commit = run.text("commit"),
                     .name = build_name(record),
                     .driver = driver.is_string() ? driver.get<std::string>() : "none",
                     .compiler = record.at("build").value("compiler", "")};
  describe_commit(entry);
  // The file's own time would change with each copy, and enter the run again.
  if (entry.date.empty()) entry.date = entry.commit_date;
  if (entry.date.empty())
    throw InputError(run.folder.string() + ": it has no date; give --commit the revision that it measured");
  for (const StoredCase& c : run.cases) {
    HistoryCase& kept = entry.cases[c.id] = {c.status_name(), c.data};
    if (!c.is_timed()) continue;
    kept.disturbed = c.is_disturbed();
    const Processes& processes = kept.disturbed ? c.processes : c.undisturbed;
    kept.seconds = typical_seconds({processes});
    kept.fastest = fastest_seconds({processes});
  }
  return entry;
}

void add_anchor(HistoryEntry& entry, const StoredRun& base, const StoredRun& run) {
  if (!base.is_paired_with(run))
    throw InputError(fmt::format("{} and {} are not of one ab run", base.folder.string(), run.folder.string()));
  base.require_finished();
  entry.anchor = build_name(base.record);
  for (const Finding& finding : compare_sides({base}, {run}, find_policy(), entry.machine).cases) {
    if (finding.comparison) entry.cases[finding.id].ratio = finding.comparison->ratio;
    if (finding.verdict == Verdict::vanished) entry.cases[finding.id].status = "vanished";
  }
}

class AddCommand final : public Command {
 public:
  Usage usage() override {
    return {"add",
            "Enter runs in a history",
            "breakeven history add runs/nightly --store history",
            {{"run", &runs_, "Folders of results or of ab; other tools' JSON files, or folders of them", "PATH", true},
             store_option(store_),
             {"--machine", &machine_, "File them under this name (default: the run's machine)", "LABEL"},
             {"--commit", &commit_, "The revision that was measured (default: the run's)", "REVISION"}}};
  }

  int run() override {
    const std::optional<std::string> commit = find_commit(".", commit_);
    if (!commit_.empty() && !commit) throw InputError(fmt::format("--commit: '{}' is no revision here", commit_));
    std::vector<HistoryEntry> entries;
    for (const fs::path folder : runs_) {
      const bool is_ab = holds_both_sides(folder);
      for (StoredRun& run : read_any_runs(is_ab ? folder / "new" : folder)) {
        if (commit) run.record.update({{"commit", *commit}, {"dirty", false}});
        if (!machine_.empty()) run.record["machine"]["label"] = machine_;
        run.require_finished();
        if (run.record.contains("shard"))
          throw InputError(folder.string() + ": it is one shard of a run; 'merge' the shards first");
        entries.push_back(entry_for(run));
        if (is_ab) add_anchor(entries.back(), read_stored_run(folder / "base"), run);
      }
    }
    if (std::ranges::any_of(entries, [](const HistoryEntry& entry) { return entry.ancestors == 0; })) {
      tell({"a run whose commit is not in this folder's repository is ordered by its own date"});
    }
    for (const HistoryEntry& entry : entries) {
      const auto [file, is_new] = add_to_history(store_, entry);
      fmt::print("{}: {}\n", is_new ? "Added" : "Already there", file.string());
    }
    return exit_code::done;
  }

 private:
  Names runs_;
  std::string store_;
  std::string machine_;
  std::string commit_;
};

/// `show` and `check` differ in what they print, and in their exit code.
class TrendCommand final : public Command {
 public:
  explicit TrendCommand(bool checks) : checks_(checks), gate_({"text", "markdown", "json"}) {}

  Usage usage() override {
    const std::vector<Option> options =
        gate_.after({store_option(store_),
                     {"--machine", &machine_, "Only the machines that match; * stands for any text", "PATTERN"},
                     {"--case", &cases_, "Only the cases that match; repeatable", "PATTERN"},
                     {"--html", &page_, "Also draw the trends as a page", "FILE"}});
    if (checks_)
      return {"check", "Find change points, and fail if a case has stayed slower",
              "breakeven history check --store history", options};
    return {"show", "List the trends, or draw them", "breakeven history show --store history --html trends.html",
            options};
  }

  int run() override {
    const SummaryFormat format = gate_.format();
    refuse_losing_page();
    const std::vector<HistoryEntry> entries = chosen_entries();
    const Trends trends = find_trends(entries, gate_.policy(), cases_);
    if (!cases_.empty() && trends.trends.empty() && trends.broken.empty() && trends.disturbed.empty())
      throw InputError(
          fmt::format("--case: no case matches {}; a pattern covers the whole id, with * for any text", join(cases_)));
    fmt::print(is_standard_output(page_) ? stderr : stdout, "{}",
               format == SummaryFormat::json ? json_text(trends_json(trends), 1) + "\n"
               : checks_                     ? summarise_changes(trends, format)
                                             : summarise_levels(trends, format));
    if (!page_.empty()) draw_page(trends);
    return checks_ ? trends.exit_code() : exit_code::done;
  }

 private:
  std::vector<HistoryEntry> chosen_entries() const {
    std::vector<HistoryEntry> entries = read_history(store_);
    if (entries.empty()) throw InputError(store_ + ": it holds no run; 'breakeven history add' enters one");
    Names machines;
    for (const HistoryEntry& entry : entries) add_once(machines, entry.machine);
    std::erase_if(entries, [&](const HistoryEntry& entry) {
      return !machine_.empty() && entry.machine != machine_ && !matches_any({machine_}, entry.machine);
    });
    if (entries.empty())
      throw InputError(fmt::format("--machine: the history has no '{}', only: {}", machine_, join(machines, "; ")));
    return entries;
  }

  /// A file that is neither named as a page nor one of ours was more likely meant as an input.
  void refuse_losing_page() const {
    if (is_standard_output(page_) || start_of_file(page_, 1).empty()) return;
    if (!page_.ends_with(".html") && !page_.ends_with(".htm") && !has_title(page_, "breakeven: trends</title>"))
      throw InputError(page_ + ": it is no page, and would be lost; give --html another name");
  }

  void draw_page(const Trends& trends) const {
    const ScratchFolder scratch;
    const fs::path data = scratch.path() / "trends.json";
    const fs::path draft = scratch.path() / "trends.html";
    write_file(data, bytes_of(json_text(trends_json(trends))));
    if (!run_plots("breakeven_plots.trends", {data, draft}, "the page", "the same command"))
      throw InputError(page_ + ": no page was drawn");
    make_folder(fs::absolute(page_).parent_path());
    write_atomically(page_, read_file(draft));
  }

  bool checks_;
  GateOptions gate_;
  std::string store_;
  std::string machine_;
  Names cases_;
  std::string page_;
};

class HistoryCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "history",
            .summary = "Keep runs over many commits, and find where a case changed",
            .example = "breakeven history add runs/nightly --store history && breakeven history check --store history",
            .subcommands = {&add_, &show_, &check_}};
  }

  int run() override { throw InputError("history: expected add, show or check; see 'breakeven history --help'"); }

 private:
  AddCommand add_;
  TrendCommand show_{false};
  TrendCommand check_{true};
};

}  // namespace

std::unique_ptr<Command> make_history_command() { return std::make_unique<HistoryCommand>(); }

}  // namespace breakeven

#include "harness/store/shards.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "harness/os/permissions.hpp"
#include "harness/runtime/error.hpp"
#include "harness/stats/median.hpp"
#include "harness/store/csv.hpp"
#include "harness/store/experiment_files.hpp"
#include "harness/store/run_folder.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

std::size_t index_of_shard(const StoredRun& shard) { return shard.record.at("shard").at("index"); }

/// What the shards of one run agree on, by the name that a refusal gives it.
std::map<std::string, Json> identity_of(const Json& record) {
  std::map<std::string, Json> experiments;
  for (const Json& experiment : record.at("experiments"))
    experiments[experiment.at("name")] = experiment.at("fingerprint");
  return {{"number of shards", record.at("shard").at("count")},
          {"build", record.at("build").at("checksum")},
          {"commit", record.at("commit")},
          {"machine", machine_name(record.at("machine"))},
          {"seed", record.at("seed")},
          {"side of ab", record.value("/pairing/side"_json_pointer, "none")},
          {"experiments", experiments}};
}

void require_one_run(const std::vector<StoredRun>& shards) {
  const StoredRun& first = shards.front();
  const std::map<std::string, Json> expected = identity_of(first.record);
  for (const StoredRun& shard : shards) {
    for (const auto& [what, value] : identity_of(shard.record)) {
      if (value == expected.at(what)) continue;
      throw InputError(fmt::format("{} and {} do not belong together: they differ in their {} ({}; {})",
                                   first.folder.string(), shard.folder.string(), what, expected.at(what).dump(),
                                   value.dump()));
    }
    shard.require_finished();
  }
  for (std::size_t i = 1; i < shards.size(); ++i) {
    if (index_of_shard(shards[i]) != index_of_shard(shards[i - 1])) continue;
    throw InputError(fmt::format("{} and {} are both shard {}", shards[i - 1].folder.string(),
                                 shards[i].folder.string(), index_of_shard(shards[i])));
  }
  const std::size_t count = expected.at("number of shards");
  for (std::size_t i = 0; i < count; ++i) {
    if (i == shards.size() || index_of_shard(shards[i]) != i)
      throw InputError(fmt::format("shard {}/{} is missing", i, count));
  }
}

/// The same targets in another order are dealt out otherwise.
void require_each_case_once(const Json& experiment, const std::vector<StoredRun>& shards) {
  Names parts;
  for (const StoredRun& shard : shards) {
    for (const Json& own : shard.record.at("experiments")) {
      if (own.at("name") == experiment.at("name")) std::ranges::copy(planned_cases(own), std::back_inserter(parts));
    }
  }
  Names whole = planned_cases(experiment);
  std::ranges::sort(parts);
  std::ranges::sort(whole);
  if (parts != whole) {
    throw InputError(fmt::format("the shards do not hold each case of {} once: their commands differ",
                                 experiment.at("name").dump()));
  }
}

Json merged_record(const std::vector<StoredRun>& shards) {
  Json merged = shards.front().record;
  merged.erase("shard");
  for (Json& experiment : merged["experiments"]) {
    experiment.erase("part");
    require_each_case_once(experiment, shards);
  }
  std::map<std::string, std::vector<double>> ceilings;
  Names pairings;
  for (const StoredRun& shard : shards) {
    const Json& own = shard.record;
    for (const auto& [input, sum] : own.at("data").items()) {
      if (*merged["data"].emplace(input, sum).first == sum) continue;
      throw InputError(
          fmt::format("{}: its input {} differs from that of another shard", shard.folder.string(), input));
    }
    if (own.contains("peers")) merged["peers"].update(own["peers"]);
    for (const Json& command : own.at("commands")) {
      if (!contains(merged["commands"], command)) merged["commands"].push_back(command);
    }
    for (const auto& [name, value] : own.at("ceilings").items()) ceilings[name].push_back(value);
    if (own.contains("pairing")) pairings.push_back(own["pairing"].at("id"));
    Names ids;
    for (const StoredCase& c : shard.cases) ids.push_back(c.id);
    merged["shards"].push_back(
        {{"date", own.at("date")}, {"machine", own.at("machine")}, {"ceilings", own.at("ceilings")}, {"cases", ids}});
  }
  for (const auto& [name, values] : ceilings) merged["ceilings"][name] = value_json(median_of(values));
  if (!pairings.empty()) merged["pairing"]["id"] = join(pairings, "+");
  return merged;
}

void merge_tables(const std::vector<StoredRun>& shards, const std::string& experiment, const fs::path& out) {
  make_folder(out / experiment);
  for (const char* file : experiment_tables) {
    Names header;
    for (const StoredRun& shard : shards) {
      const fs::path path = shard.folder / experiment / file;
      if (!fs::exists(path)) continue;
      const CsvTable table(path);
      if (header.empty()) header = table.header();
      if (header != table.header())
        throw InputError(path.string() + ":1: the header differs from that of another shard");
      CsvLog(out / experiment / file, header).append(table.records());
    }
  }
}

void merge_timelines(const std::vector<StoredRun>& shards, Json& record, const fs::path& out) {
  record.erase("timelines");
  for (const StoredRun& shard : shards) {
    for (const auto& [id, file] : shard.record.value("timelines", std::map<std::string, std::string>())) {
      const fs::path name = fs::path(file).filename();
      if (!fs::is_regular_file(timelines_of(shard.folder) / name)) continue;
      make_folder(timelines_of(out));
      fs::copy_file(timelines_of(shard.folder) / name, timelines_of(out) / name, fs::copy_options::skip_existing);
      record["timelines"][id] = name.string();
    }
  }
}

}  // namespace

Json merge_shards(std::vector<StoredRun> shards, const fs::path& out) try {
  for (const StoredRun& shard : shards) {
    if (!shard.record.contains("shard")) throw InputError(shard.folder.string() + ": it was not run with --shard");
  }
  std::ranges::stable_sort(shards, {}, index_of_shard);
  require_one_run(shards);
  Json record = merged_record(shards);

  require_unused(out);
  const fs::path target = fs::weakly_canonical(fs::absolute(out) / "").parent_path();
  const ScratchFolder scratch(target.parent_path());
  const fs::path draft = scratch.path() / "run";
  for (const Json& experiment : record["experiments"]) merge_tables(shards, experiment.at("name"), draft);
  merge_timelines(shards, record, draft);
  write_atomically(draft / "run.json", json_text(record, 1) + "\n");
  inherit_permissions(open_file(draft, O_RDONLY), target);
  fs::rename(draft, target);
  return record;
} catch (const Json::exception& error) {
  throw InputError(fmt::format("the run.json of a shard is damaged: {}", cause_of(error)));
}

}  // namespace breakeven

#include "harness/store/pending_processes.hpp"

#include "harness/os/files.hpp"
#include "harness/os/nesting.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/store/privacy.hpp"

namespace breakeven {

namespace fs = std::filesystem;

fs::path PendingProcesses::file_of(const std::string& id) const { return folder_ / (checksum(id) + ".json"); }

std::vector<Result> PendingProcesses::read(const std::string& id, const Policy& policy) const try {
  const fs::path file = file_of(id);
  if (!fs::exists(file)) return {};
  const Json stored = Json::parse(shallow_json(read_file(file), file.string()));
  if (stored.at("case") != id || stored.at("policy") != Json(policy)) return {};
  return stored.at("results");
} catch (const Json::exception&) {
  return {};
}

void PendingProcesses::write(const std::string& id, const Policy& policy, std::vector<Result> results) const {
  for (Result& result : results) result.note = without_folders(result.note);
  make_folder(folder_);
  write_atomically(file_of(id), json_text({{"case", id}, {"policy", policy}, {"results", results}}));
}

void PendingProcesses::drop(const std::string& id) const {
  std::error_code absent_or_in_use;
  if (fs::remove(file_of(id), absent_or_in_use)) fs::remove(folder_, absent_or_in_use);
}

}  // namespace breakeven

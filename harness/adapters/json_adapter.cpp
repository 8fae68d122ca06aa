#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "harness/adapters/adapter.hpp"
#include "harness/adapters/result_formats.hpp"
#include "harness/adapters/timed_command.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

class JsonAdapter final : public Adapter {
 public:
  explicit JsonAdapter(AdapterOptions options) : options_(std::move(options)) {
    for (Names& command : options_.commands) {
      const Names given = command;
      for (std::string& word : command) boost::replace_all(word, "{}", file_.string());
      if (command == given)
        throw InputError(fmt::format("'{}' has no {{}} to stand for the file that it is to write", join(given, " ")));
    }
  }

  Names jobs(std::size_t /*side*/) override { return {"suite"}; }

  /// The tools that write such files warm up by themselves.
  void warm_up(const Job& /*job*/) override {}

  JobOutcome run(const Job& /*job*/, std::size_t side) override {
    JobOutcome outcome = run_for_results(options_.commands[side], options_.folders[side], file_, options_.timeout);
    if (outcome.cases.empty() && outcome.failure.empty()) outcome.failure = "it ran no benchmark";
    // The tool chose its own numbers of samples, so those of the two sides cannot be paired one by one.
    for (StoredCase& c : outcome.cases) {
      if (c.is_timed()) c.processes = {{typical_seconds({c.processes})}};
    }
    return outcome;
  }

 private:
  AdapterOptions options_;
  ScratchFolder scratch_;
  std::filesystem::path file_ = scratch_.path() / "results.json";
};

}  // namespace

JobOutcome run_for_results(const Names& command, const std::filesystem::path& folder, const std::filesystem::path& file,
                           double timeout) {
  std::filesystem::remove(file);
  const TimedCommand run = time_command({.command = command, .log = file.string() + ".log", .folder = folder}, timeout);
  if (!run.failure.empty()) return {.failure = run.failure};
  if (!std::filesystem::exists(file)) return {.failure = "it wrote no file of results"};
  if (std::filesystem::is_empty(file)) return {};
  try {
    return {parse_tool_results(read_file(file), "its results").cases};
  } catch (const InputError& error) {
    return {.failure = error.what()};
  }
}

std::unique_ptr<Adapter> make_json_adapter(const AdapterOptions& options) {
  return std::make_unique<JsonAdapter>(options);
}

}  // namespace breakeven

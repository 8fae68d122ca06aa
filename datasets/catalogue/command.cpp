#include "datasets/catalogue/command.hpp"

#include <fmt/format.h>

#include "datasets/catalogue/wikipedia.hpp"
#include "harness/measure/json.hpp"
#include "harness/runtime/error.hpp"
#include "harness/tool/status_line.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

/// A set of the catalogue, or a dump.
struct Offer {
  std::string name;
  std::string source;
  std::string licence;
  bool is_in_experiments;
  std::function<void(const FetchOptions&)> fetch;
  /// Throws unless the copy is whole. Returns what to give to --input.
  std::function<fs::path(const fs::path&)> verify;
};

std::vector<Offer> offers() {
  std::vector<Offer> all;
  for (const RealSet& set : real_sets()) {
    all.push_back({set.name, set.source, set.licence, true, [&](const FetchOptions& options) { fetch(set, options); },
                   [&](const fs::path& copy) {
                     set.read_copy(copy, [](const std::string&) { return false; });
                     return copy;
                   }});
  }
  for (const WikipediaDump& dump : wikipedia_dumps()) {
    all.push_back({dump.name, dump.source, "CC BY-SA 4.0 and the GNU Free Documentation License", false,
                   [&](const FetchOptions& options) { dump.fetch(options); }, WikipediaDump::verify});
  }
  return all;
}

/// `all` stands for the sets that the experiments use.
std::vector<Offer> offers_named(const Names& names) {
  std::vector<Offer> chosen = offers();
  Names valid{"all"};
  for (const Offer& offer : chosen) valid.push_back(offer.name);
  for (const std::string& name : names) index_of("data set", name, valid);
  std::erase_if(chosen, [&](const Offer& offer) {
    return !contains(names, offer.name) && !(offer.is_in_experiments && contains(names, "all"));
  });
  return chosen;
}

/// One set's failure does not stop the others.
int for_each_offer(const std::vector<Offer>& chosen, const std::function<fs::path(const Offer&)>& act) {
  int code = exit_code::done;
  for (const Offer& offer : chosen) {
    try {
      fmt::print("{}: ok, in {}\n", offer.name, act(offer).string());
      std::fflush(stdout);
    } catch (const InputError& error) {
      fmt::print(stderr, "breakeven: {}: {}\n", offer.name, error.what());
      code = exit_code::bad_input;
    }
  }
  return code;
}

class ListCommand final : public Command {
 public:
  Usage usage() override {
    return {"list",
            "Show the real data sets, their licences and where they are",
            "breakeven data list",
            {{"--json", &json_, "Print JSON"}}};
  }

  int run() override {
    Json sets = Json::array();
    for (const Offer& offer : offers()) {
      const std::optional<fs::path> copy = locate_set(offer.name, data_folders());
      sets.push_back({{"name", offer.name},
                      {"source", offer.source},
                      {"licence", offer.licence},
                      {"path", copy ? Json(copy->string()) : Json()}});
      if (json_) continue;
      fmt::print("{}: {}\n  source: {}\n  licence: {}\n", offer.name, copy ? copy->string() : "not here", offer.source,
                 offer.licence);
    }
    if (json_) fmt::print("{}\n", json_text({{"version", 1}, {"sets", sets}}));
    return exit_code::done;
  }

 private:
  bool json_ = false;
};

class FetchCommand final : public Command {
 public:
  Usage usage() override {
    return {"fetch",
            "Download sets from their publishers; given again, it resumes",
            "breakeven data fetch wikispeedia bbc-news",
            {{"set", &names_, "Names of sets, or 'all' for those that the experiments use", "NAME", true},
             {"--to", &folder_, "Put them in this folder, for BREAKEVEN_DATA (default: the cache)", "DIR"},
             {"--mirror", &mirror_, "Ask for https://HOST/PATH as URL/HOST/PATH", "URL"}}};
  }

  int run() override {
    if (folder_.empty() && !cached_data_folder()) throw InputError("there is no cache folder: give --to DIR");
    const fs::path folder = folder_.empty() ? *cached_data_folder() : fs::path(folder_);
    return for_each_offer(offers_named(names_), [&](const Offer& offer) { return provide(offer, folder); });
  }

 private:
  fs::path provide(const Offer& offer, const fs::path& folder) const {
    if (const auto copy = locate_set(offer.name, folder_.empty() ? data_folders() : std::vector{folder})) {
      try {
        return offer.verify(*copy);
      } catch (const InputError& error) {
        // A copy elsewhere would go on hiding the new one.
        if (copy->parent_path() / offer.name != folder / offer.name)
          throw InputError(error.what() + std::string("; remove it, then fetch again"));
      }
    }
    StatusLine line;
    line.print(fmt::format("{}: licence: {}", offer.name, offer.licence), true);
    offer.fetch({folder, mirror_,
                 [&](const std::string& text, bool lasting) { lasting ? line.print(text, true) : line.update(text); }});
    return offer.verify(folder / offer.name);
  }

  Names names_;
  std::string folder_;
  std::string mirror_;
};

class VerifyCommand final : public Command {
 public:
  Usage usage() override {
    return {
        "verify",
        "Check sets against their checksums",
        "breakeven data verify all",
        {{"set", &names_, "Names of sets, or 'all' for those that the experiments use (default: those here)", "NAME"}}};
  }

  int run() override {
    std::vector<Offer> chosen = names_.empty() ? offers() : offers_named(names_);
    if (names_.empty())
      std::erase_if(chosen, [](const Offer& offer) { return !locate_set(offer.name, data_folders()); });
    if (chosen.empty()) throw InputError("no data set is here; 'breakeven data fetch all' gets them");
    return for_each_offer(chosen, [](const Offer& offer) {
      const std::optional<fs::path> copy = locate_set(offer.name, data_folders());
      if (!copy) throw InputError(absence_of(offer.name));
      return offer.verify(*copy);
    });
  }

 private:
  Names names_;
};

class DataCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "data",
            .summary = "List, download and check the real data sets",
            .example = "breakeven data fetch all",
            .subcommands = {&list_, &fetch_, &verify_}};
  }

  int run() override { throw InputError("data needs a command: list, fetch or verify"); }

 private:
  ListCommand list_;
  FetchCommand fetch_;
  VerifyCommand verify_;
};

}  // namespace

std::unique_ptr<Command> make_data_command() { return std::make_unique<DataCommand>(); }

}  // namespace breakeven::datasets

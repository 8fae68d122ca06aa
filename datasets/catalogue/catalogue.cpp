#include "datasets/catalogue/catalogue.hpp"

#include <fmt/format.h>

#include "datasets/io/input.hpp"
#include "datasets/io/text_reader.hpp"
#include "harness/os/cache_root.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/names.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven::datasets {

namespace fs = std::filesystem;

std::span<const RealSet> real_sets() {
  static const std::vector<RealSet> catalogue{
      {.name = "wikispeedia",
       .source = "Wikispeedia, by Robert West and Jure Leskovec, in the Stanford Network Analysis Project's collection",
       .licence = "articles: GNU Free Documentation License; tables: not stated",
       .checksum = "5286270a323c493c"},
      {.name = "bbc-news",
       .source = "BBC news articles of 2004 and 2005, collected by Derek Greene and Pádraig Cunningham",
       .licence = "the BBC owns the articles; no licence is stated",
       .checksum = "3b0ab60a94831313",
       .other_encodings = {{"sport/199.txt", "windows-1252"}},
       .readme = "README.TXT"},
      {.name = "chinese-laws",
       .source = "laws and regulations of the People's Republic of China, collected by the LawRefBook project",
       .licence = "not stated",
       .checksum = "d2778ae42ce09f9a"},
      {.name = "chinese-wordlists",
       .source = "the dictionaries of friso (lionsoul), the IK analyzer (INFINI Labs) and jieba (Sun Junyi)",
       .licence = "friso and IK: Apache License 2.0; jieba: MIT",
       .checksum = "86b019b8f7bf2838"},
      {.name = "cldr",
       .source = "the locales, annotations and subdivisions of Unicode's Common Locale Data Repository, version 41",
       .licence = "Unicode's licence for data files and software, of 2016",
       .checksum = "4f57eb9855dfb5af"},
      {.name = "icwb2-pku",
       .source = "Peking University's part of the second SIGHAN bakeoff in Chinese word segmentation, 2005",
       .licence = "restricted: for the bakeoff, and for research that is not commercial",
       .checksum = "b7f31f4763f32912",
       .other_encodings = {{".txt", "gbk"}}},
      {.name = "wikipedia-dumps",
       .source = "exports of Wikimedia wikis, from the tests of gensim, dumpster-dive, mwbzutils and wp2txt",
       .licence = "written by each wiki's contributors; no licence is stated with these copies",
       .checksum = "af8babb27163cdb6"},
      {.name = "xml-shapes",
       .source = "samples of dblp and OpenStreetMap, a drawing in SVG, a policy report and a filing in XBRL",
       .licence = "dblp: CC0 1.0; OpenStreetMap and contributors: ODbL 1.0; the rest: not stated",
       .checksum = "b31e4a3b87606500"},
  };
  return catalogue;
}

const RealSet& real_set(std::string_view name) {
  Names names;
  for (const RealSet& set : real_sets()) names.push_back(set.name);
  return real_sets()[index_of("data set", name, names)];
}

std::optional<fs::path> cached_data_folder() {
  const auto cache = cache_root();
  return cache ? std::optional(*cache / "data") : std::nullopt;
}

std::vector<fs::path> data_folders() {
  std::vector<fs::path> folders;
  for (const std::string& folder : split(environment("BREAKEVEN_DATA").value_or(""), ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  if (const auto cached = cached_data_folder()) folders.push_back(*cached);
  return folders;
}

std::optional<fs::path> locate_set(const std::string& name, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    for (const char* ending : {"", ".tar.xz", ".tar.gz", ".tar.bz2", ".tar.zst", ".tgz", ".tar", ".zip"}) {
      std::error_code unreadable;
      if (fs::path path = folder / (name + ending); fs::exists(path, unreadable)) return path;
    }
  }
  return std::nullopt;
}

std::string absence_of(const std::string& name) {
  return fmt::format("the data set {0} was not found: run 'breakeven data fetch {0}', or set BREAKEVEN_DATA", name);
}

std::string RealSet::obstacle() const { return locate_set(name, data_folders()) ? "" : absence_of(name); }

std::map<std::string, std::string> RealSet::read(const Choice& wanted) const {
  const std::optional<fs::path> copy = locate_set(name, data_folders());
  if (!copy) throw InputError(absence_of(name));
  return read_copy(*copy, wanted);
}

std::map<std::string, std::string> RealSet::read_copy(const fs::path& copy, const Choice& wanted) const {
  std::map<std::string, std::string> checksums;
  std::map<std::string, std::string> files;
  for_each_file(copy, [&](std::string file, std::string contents) {
    if (file.starts_with(name + "/")) file.erase(0, name.size() + 1);
    checksums[file] = breakeven::checksum(contents);
    if (file != readme && wanted(file)) files[file] = std::move(contents);
  });
  require_checksum(checksums, copy.string());
  return files;
}

std::string RealSet::text_of(const std::string& file, std::string bytes) const {
  Encoding encoding;
  for (const auto& [ending, other] : other_encodings) {
    if (file.ends_with(ending)) encoding.name = other;
  }
  Names notes;
  return TextReader(stream_of(std::move(bytes), name + "/" + file), encoding, notes).read_all();
}

void RealSet::require_checksum(const std::map<std::string, std::string>& checksums, const std::string& copy) const {
  std::string listing;
  for (const auto& [file, sum] : checksums) {
    if (file != readme) listing += fmt::format("{} {}\n", sum, file);
  }
  if (const std::string found = breakeven::checksum(listing); found != checksum) {
    throw InputError(fmt::format("{}: this is not the catalogue's {}: its {} files have the checksum {}, not {}", copy,
                                 name, checksums.size(), found, checksum));
  }
}

}  // namespace breakeven::datasets

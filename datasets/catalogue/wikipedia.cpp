#include "datasets/catalogue/wikipedia.hpp"

#include <fmt/format.h>

#include <array>

// With AddressSanitizer, GCC warns falsely inside std::regex.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <regex>
#pragma GCC diagnostic pop

#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr const char* site = "https://dumps.wikimedia.org/enwiki/";
constexpr const char* sums_file = "SHA1SUMS";
constexpr std::size_t sha1_digits = 40;

void require_sha1(const fs::path& file, const std::string& expected, const std::string& label) {
  const ScratchFolder scratch;
  const fs::path answer = scratch.path() / "sum";
  const Process::Launch launch{.command = {"sha1sum", "--zero", "--", file.string()}, .output = answer};
  if (!Process(launch).wait().clean()) throw InputError(label + ": sha1sum could not read it");
  if (const std::string found = read_file(answer).substr(0, sha1_digits); found != expected) {
    throw InputError(fmt::format("{}: its SHA-1 is {}, not Wikimedia's {}", label, found, expected));
  }
}

}  // namespace

std::span<const WikipediaDump> wikipedia_dumps() {
  static const std::array dumps{
      WikipediaDump{"enwiki", "the first part of English Wikipedia's newest dump, by Wikimedia",
                    R"(pages-articles1\.xml-p\d+p\d+\.bz2)"},
      WikipediaDump{"enwiki-all", "every article of that dump, in one file of over 20 GB",
                    R"(pages-articles\.xml\.bz2)"}};
  return dumps;
}

void WikipediaDump::fetch(const FetchOptions& options) const {
  const Downloads downloads(name, options);
  const std::string index = std::string(site) + "latest/enwiki-latest-sha1sums.txt";
  downloads.forget(index);
  const std::regex wanted(R"(([0-9a-f]{40})  (enwiki-(\d{8})-)" + pattern + ")");
  for (const std::string& line : split(read_file(downloads.get(index)), '\n')) {
    constexpr std::size_t longest_line = 200;  // std::regex recurses for each character
    std::smatch match;
    if (line.size() > longest_line || !std::regex_match(line, match, wanted)) continue;
    const std::string url = site + match.str(3) + "/" + match.str(2);
    const fs::path file = downloads.get(url);
    try {
      require_sha1(file, match.str(1), "the download");
    } catch (const InputError&) {
      downloads.forget(url);
      throw;
    }
    const fs::path draft = downloads.new_draft();
    write_file(draft / sums_file, bytes_of(line + "\n"));
    fs::rename(file, draft / match.str(2));
    downloads.publish();
    return;
  }
  throw InputError(index + " names no such file; a dump may be in progress");
}

fs::path WikipediaDump::verify(const fs::path& folder) {
  const std::string line = split(read_file(folder / sums_file), '\n').front();
  if (line.size() <= sha1_digits + 2) throw InputError((folder / sums_file).string() + ": it names no file");
  fs::path file = folder / line.substr(sha1_digits + 2);
  require_sha1(file, line.substr(0, sha1_digits), file.string());
  return file;
}

}  // namespace breakeven::datasets

#include "impls/xml/bench/command.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "datasets/flags.hpp"
#include "datasets/io/text_reader.hpp"
#include "harness/mpi/ranks_tool.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::xml {
namespace {

namespace fs = std::filesystem;

using Field = std::optional<std::string>;

std::string record_checksum(const Field& title, const Field& text) {
  return (title ? checksum(*title) : "null") + (text ? checksum(*text) : "null");
}

/// Takes expat's events, and leaves the checksum of each page's record.
class PageCollector {
 public:
  explicit PageCollector(Names& checksums) : checksums_(checksums) {}

  void open(std::string_view name) {
    open_.emplace_back(name);
    if (name == "page") {
      pages_.push_back({.place = checksums_.size(), .depth = open_.size()});
      checksums_.emplace_back();
    }
    if (pages_.empty()) return;
    Page& page = pages_.back();
    const std::size_t below = open_.size() - page.depth;
    const bool is_title = below == 1 && name == "title" && !page.title;
    const bool is_text = below == 2 && name == "text" && open_[page.depth] == "revision" && !page.text;
    if (is_title || is_text) fields_.emplace_back(open_.size(), &(is_title ? page.title : page.text).emplace());
  }

  void add(std::string_view text) {
    for (const auto& field : fields_) field.second->append(text);
  }

  void close() {
    if (!fields_.empty() && fields_.back().first == open_.size()) fields_.pop_back();
    if (open_.back() == "page") {
      checksums_[pages_.back().place] = record_checksum(pages_.back().title, pages_.back().text);
      pages_.pop_back();
    }
    open_.pop_back();
  }

 private:
  struct Page {
    std::size_t place;
    std::size_t depth;
    Field title;
    Field text;
  };

  Names& checksums_;
  Names open_;
  std::deque<Page> pages_;
  /// The fields whose elements are open, with their depths.
  std::vector<std::pair<std::size_t, std::string*>> fields_;
};

}  // namespace

CommandLine command_line_of(const Case& c, const Job& job, const Context& context, const fs::path& output) {
  Names arguments{context.scratch / document_file};
  if (c.reads_as_given())
    arguments = datasets::InputFlags(datasets::InputFlags::Kind::text, c).arguments(context.user_input);
  if (c.variant->kind != Variant::Kind::peer) {
    // The written text is UTF-8 by now, whatever its declaration says.
    if (!c.reads_as_given()) arguments.insert(arguments.end(), {"--encoding", "utf-8"});
    if (c.word("print") == "records")
      arguments.insert(arguments.end(),
                       {"--records", "//page", "--field", "title=title", "--field", "text=revision/text"});
    if (c.count("piece") > 0) arguments.insert(arguments.end(), {"--piece", std::to_string(c.count("piece"))});
  }
  const bool writes_parts = c.backend() == Backend::mpi && c.word("print") == "records";
  if (writes_parts) arguments.insert(arguments.end(), {"--out", output});
  return {.arguments = arguments, .prints = !writes_parts, .work = job.work};
}

Check check_summary(const Summary& expected, const fs::path& output) {
  const nlohmann::json wanted = {
      {"elements", expected.elements}, {"attributes", expected.attributes}, {"max_depth", expected.max_depth}};
  const bool is_right = nlohmann::json::parse(read_file(output), nullptr, false) == wanted;
  return is_right ? Check::done() : Check::wrong("the summary is not " + wanted.dump());
}

PageRecords::PageRecords(std::string_view text) {
  PageCollector collector(checksums_);
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate("UTF-8"), XML_ParserFree);
  XML_SetUserData(parser.get(), &collector);
  XML_SetElementHandler(
      parser.get(), [](void* self, const char* name, const char**) { static_cast<PageCollector*>(self)->open(name); },
      [](void* self, const char*) { static_cast<PageCollector*>(self)->close(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* self, const char* data, int size) {
    static_cast<PageCollector*>(self)->add({data, static_cast<std::size_t>(size)});
  });
  while (!text.empty()) {
    const std::string_view block = text.substr(0, std::size_t{4} << 20);
    text.remove_prefix(block.size());
    if (XML_Parse(parser.get(), block.data(), static_cast<int>(block.size()), text.empty()) == XML_STATUS_ERROR)
      throw std::runtime_error(
          fmt::format("expat, the reference, says: {}", XML_ErrorString(XML_GetErrorCode(parser.get()))));
  }
  if (checksums_.empty())
    throw std::runtime_error("print=records is for a wiki's export, and this document has no page");
}

Check PageRecords::judge(const fs::path& output, std::size_t copies) const {
  Names parts = fs::is_directory(output) ? files_in_parts(output, {"records.jsonl"}) : Names{""};
  std::ranges::sort(parts);
  std::deque<MappedFile> files;
  std::vector<std::string_view> lines;
  for (const std::string& part : parts) {
    const std::span text = files.emplace_back(part.empty() ? output : output / part).as<char>();
    for (std::string_view rest(text.data(), text.size()); !rest.empty();) lines.push_back(datasets::take_line(rest));
  }
  if (lines.size() != copies * checksums_.size())
    return Check::wrong(fmt::format("it prints {} records, not {}", lines.size(), copies * checksums_.size()));
  Names printed(lines.size());
  parallel_for(lines.size(), 64, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      auto record = nlohmann::json::parse(lines[i], nullptr, false);
      const auto field = [&](const char* name) { return record[name].is_string() ? Field(record[name]) : Field(); };
      if (record.is_object() && record.size() == 2) printed[i] = record_checksum(field("title"), field("text"));
    }
  });
  for (std::size_t i = 0; i < printed.size(); ++i) {
    if (printed[i] != checksums_[i % checksums_.size()])
      return Check::wrong(fmt::format("record {} is not expat's", i + 1));
  }
  return Check::done();
}

}  // namespace breakeven::xml

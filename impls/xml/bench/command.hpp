#pragma once

#include "impls/xml/bench/instance.hpp"

/// The command scope: a document goes to its summary, or to a record with the title and the text of each wiki page.
namespace breakeven::xml {

CommandLine command_line_of(const Case& c, const Job& job, const Context& context, const std::filesystem::path& output);

Check check_summary(const Summary& expected, const std::filesystem::path& output);

/// The records that a document must give, as expat finds them.
class PageRecords {
 public:
  explicit PageRecords(std::string_view text);
  /// The output is a file or a folder of parts, with the records so many times over.
  Check judge(const std::filesystem::path& output, std::size_t copies) const;

 private:
  Names checksums_;
};

}  // namespace breakeven::xml

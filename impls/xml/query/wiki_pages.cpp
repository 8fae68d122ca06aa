#include "impls/xml/query/wiki_pages.hpp"

#include "datasets/formats/wiki/pages.hpp"
#include "impls/xml/core/text_input.hpp"
#include "impls/xml/query/printer.hpp"

namespace breakeven::xml {
namespace {

/// Collects a query's records, to be taken after each part.
class RecordCells {
 public:
  RecordCells(const std::string& path, const Names& fields, int threads) {
    Query query = Query::of_records(path, fields, false);
    query.format = Query::Format::cells;
    query.fields.back().takes_last = true;
    printer_ = make_query_printer(
        std::move(query), [this](std::string_view cells) { cells_.append(cells); }, threads);
  }

  /// The cells of the records that end in this part. They last until the next call.
  std::string_view of(const Part& part) {
    cells_.resize(0);
    printer_->add(part);
    printer_->finish();
    return {cells_.data(), cells_.size()};
  }

 private:
  HostArray<char> cells_;
  std::unique_ptr<Printer> printer_;
};

void parse_pages(datasets::SingleText& text, int threads, const datasets::ExportVisitor& visitor) try {
  RecordCells namespaces("/mediawiki/siteinfo/namespaces/namespace", {"key=@key", "name=.", "case=@case"}, 1);
  RecordCells pages("/mediawiki/page",
                    {"title=title", "ns=ns", "redirect=redirect", "target=redirect/@title", "text=revision/text"},
                    threads);
  std::vector<datasets::WikiPage> found;
  bool has_found_pages = false;
  const Visit visit = [&](const Part& part) {
    // The elements of a braced list are evaluated in order.
    for (std::string_view cells = has_found_pages ? "" : namespaces.of(part); !cells.empty();) {
      visitor.take_namespace(
          {take_cell(cells).value_or(""), take_cell(cells).value_or(""), take_cell(cells) == "case-sensitive"});
    }
    found.clear();
    for (std::string_view cells = pages.of(part); !cells.empty();) {
      found.push_back({take_cell(cells).value_or(""), take_cell(cells), take_cell(cells).has_value(), take_cell(cells),
                       take_cell(cells).value_or("")});
    }
    has_found_pages = has_found_pages || !found.empty();
    visitor.take_pages(found);
  };
  Parser parser({.backend = Backend::omp, .threads = threads});
  const std::optional<Source> source = plain_source(text, threads);
  source ? parser.stream(*source, visit) : parser.stream(feed_of(text), visit);
} catch (const SyntaxError& fault) {
  throw error_in(text, fault);
}

}  // namespace

void read_wiki_exports_through_parser() { datasets::parse_exports_with(parse_pages); }

}  // namespace breakeven::xml

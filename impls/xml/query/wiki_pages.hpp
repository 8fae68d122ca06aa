#pragma once

namespace breakeven::xml {

/// Hands the parser to datasets/formats, so that this program takes a MediaWiki export as a corpus.
void read_wiki_exports_through_parser();

}  // namespace breakeven::xml

#pragma once

#include "impls/xml/core/dtd/dtd.hpp"
#include "impls/xml/core/dtd/lexer.hpp"

namespace breakeven::xml {

/// Reads a document type declaration from after its `<!DOCTYPE`, and puts what it declares into `dtd`. External
/// subsets and entities are never read. Throws a Fault.
void read_doctype(PrologLexer& lexer, Dtd& dtd);

}  // namespace breakeven::xml

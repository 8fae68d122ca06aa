#pragma once

#include "impls/xml/query/printer.hpp"

namespace breakeven::xml {

/// Prints a line of JSON for each element.
std::unique_ptr<Printer> make_dump(int threads);

}  // namespace breakeven::xml

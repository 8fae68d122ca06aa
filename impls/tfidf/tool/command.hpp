#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::tfidf {

/// The command `breakeven tfidf`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::tfidf

#pragma once

#include "harness/measure/workload.hpp"
#include "impls/ssi/data.hpp"

namespace breakeven::ssi {

struct LinkedCorpus {
  Documents documents;
  /// A tenth is held out.
  LinkSplit links;
};

LinkedCorpus load_corpus(const Case& c, const Context& context);

}  // namespace breakeven::ssi

#pragma once

#include "impls/xml/cluster.hpp"

namespace breakeven::xml {

/// What make_cluster returns for Method::paper.
std::unique_ptr<Cluster> make_paper_cluster(const World& world, const Options& options);

}  // namespace breakeven::xml

#pragma once

#include "impls/ssi/ssi.hpp"

/// Their options have `threads` resolved.
namespace breakeven::ssi {

std::unique_ptr<Trainer> make_cpu_paper(const Documents& documents, std::span<const Link> links,
                                        const Options& options);
std::unique_ptr<Trainer> make_cpu_tuned(const Documents& documents, std::span<const Link> links,
                                        const Options& options);

}  // namespace breakeven::ssi

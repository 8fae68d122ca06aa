#pragma once

#include "impls/xml/core/scanner.hpp"

namespace breakeven::xml {

std::unique_ptr<Scanner> make_paper_scanner(const Options& options);
std::unique_ptr<Scanner> make_seq_scanner();
std::unique_ptr<Scanner> make_omp_scanner(const Options& options);
std::unique_ptr<Scanner> make_cuda_scanner(const Options& options);

}  // namespace breakeven::xml

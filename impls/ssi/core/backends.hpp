#pragma once

#include "impls/ssi/ssi.hpp"

/// Each backend's factory. In their options, `threads` and `relaxation` are never zero.
namespace breakeven::ssi {

using TrainerMaker = std::unique_ptr<Trainer>(const Documents&, std::span<const Link>, const Options&);

TrainerMaker make_cpu_paper;
TrainerMaker make_cpu_tuned;
TrainerMaker make_cuda_paper;
TrainerMaker make_cuda_tuned;

}  // namespace breakeven::ssi

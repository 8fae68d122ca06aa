#pragma once

#include <string>

#include "impls/recode/recode.hpp"

/// The gathers of CUDA's own libraries, on 32-bit references in GPU memory. Neither checks a reference.
namespace breakeven::recode {

/// Why this build cannot run enqueue_cub_transform(), or nothing.
std::string cub_transform_obstacle();

void enqueue_cub_transform(const std::uint32_t* map, Source source, Destination destination, StreamHandle stream);
void enqueue_thrust_gather(const std::uint32_t* map, Source source, Destination destination, StreamHandle stream);

}  // namespace breakeven::recode

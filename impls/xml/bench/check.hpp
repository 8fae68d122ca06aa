#pragma once

#include "datasets/formats/safetensors.hpp"
#include "harness/measure/workload.hpp"
#include "impls/xml/tree.hpp"

namespace breakeven::xml {

/// The two trees must have the same summary, elements and attributes.
Check judge(const Tree& tree, const Tree& reference);

/// An outside process leaves its tree as the tensors `summary`, `elements` and `attributes`.
void write_tree(const Tree& tree, const std::filesystem::path& path);
Tree read_tree(const datasets::MappedTensors& output);

}  // namespace breakeven::xml

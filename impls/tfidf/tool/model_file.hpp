#pragma once

#include "harness/os/files.hpp"
#include "impls/tfidf/tfidf.hpp"

/// The file in which the tool keeps a Model beside its matrix. docs/tfidf.md has the format.
namespace breakeven::tfidf {

inline constexpr const char* model_file_name = "vocabulary.safetensors";

void write_model(AtomicFile& file, const Model& model);

/// Reads that file of an output folder. Throws an InputError that names it if it is missing or damaged.
Model read_model(const std::filesystem::path& folder);

}  // namespace breakeven::tfidf

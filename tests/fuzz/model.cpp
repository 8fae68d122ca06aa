// A model that is accepted must be safe to search and to judge.
#include "datasets/formats/safetensors.hpp"
#include "impls/ssi/files/model_file.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace breakeven::fuzz {
namespace {

const std::string& small_model() {
  static const std::string bytes = [] {
    tfidf::CorpusBuffer corpus;
    for (const char* text : {"red fox", "red hen", "blue hen", "blue whale"}) corpus.add(text);
    ssi::StoredModel stored{.names = {"a", "b", "c", "d"}, .links = {{{0, 1}, {1, 2}}, {{2, 3}}}};
    stored.index.documents = std::move(tfidf::make_engine({})->vectorise(corpus.view()));
    stored.index.model = ssi::Model(stored.index.documents.terms(), 2);
    const std::filesystem::path path = scratch_file("small", "");
    ssi::write_model(path, stored);
    return read_file(path);
  }();
  return bytes;
}

/// Each three bytes of `edits` pick a tensor, a place in it and a value; a place beyond its end resizes it. The file
/// gets a checksum that holds, or no edit would get past it.
std::filesystem::path resealed(std::string_view edits) {
  datasets::Tensors contents = datasets::read_safetensors(bytes_of(small_model()), "small");
  std::vector<std::vector<std::byte>> arrays;
  arrays.reserve(contents.tensors.size());
  for (const auto& entry : contents.tensors) arrays.emplace_back(entry.second.bytes.begin(), entry.second.bytes.end());
  for (std::span edit = bytes_of(edits); edit.size() >= 3; edit = edit.subspan(3)) {
    std::vector<std::byte>& array = arrays[std::to_integer<std::size_t>(edit[0]) % arrays.size()];
    const auto place = std::to_integer<std::size_t>(edit[1]);
    place < array.size() ? void(array[place] = edit[2]) : array.resize(std::to_integer<std::size_t>(edit[2]));
  }
  for (std::size_t i = 0; auto& entry : contents.tensors) entry.second.bytes = arrays[i++];
  std::filesystem::path path = scratch_file("model", "");
  datasets::write_safetensors(path, contents);
  return path;
}

}  // namespace

void try_input(std::string_view input) {
  const bool has_header = input.size() > 8 && input[8] == '{';
  const ssi::StoredModel stored = ssi::read_model(has_header ? scratch_file("model", input) : resealed(input));
  for (const ssi::Hit& hit : ssi::search(stored.index, "red hen", 3))
    require(hit.document < stored.names.size(), "a hit is a document");
  ssi::rank_held_out(stored.index, stored.links, 4, 1);
}

}  // namespace breakeven::fuzz

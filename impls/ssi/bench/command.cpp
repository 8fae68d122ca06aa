#include "impls/ssi/bench/command.hpp"

#include <fmt/format.h>

#include <cmath>

#include "datasets/formats/safetensors.hpp"

namespace breakeven::ssi {
namespace {

namespace fs = std::filesystem;

/// The tool reads a folder in the order of its names, which must be that of the documents.
std::string file_name_of(std::size_t document) { return fmt::format("{:09}.txt", document); }

}  // namespace

CommandLine command_line_of(const Case& c, const Context& context, const fs::path& output) {
  const fs::path folder = context.scratch / "documents";
  const fs::path links = context.scratch / "links.tsv";
  if (!fs::exists(links)) {
    make_folder(folder);
    std::size_t documents = 0;
    const auto write = [&](std::string_view text) { write_file(folder / file_name_of(documents++), bytes_of(text)); };
    std::string lines;
    for (const Link link : read_corpus(c, context, write))
      lines += fmt::format("{}\t{}\n", file_name_of(link.source), file_name_of(link.target));
    write_file(links, bytes_of(lines));
  }
  std::uint64_t bytes = fs::file_size(links);
  for (const auto& file : fs::directory_iterator(folder)) bytes += file.file_size();
  return {.arguments = {"train", folder, "--links", links, "--model", output, "--seed", std::to_string(context.seed),
                        "--words", std::to_string(c.count("words"))},
          .work = {.bytes = bytes}};
}

Check check_model(const Problem& problem, double most_error, const fs::path& output) {
  const datasets::MappedTensors file(output);
  const Documents& documents = problem.corpus.documents;
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-6F; };
  if (!std::ranges::equal(file.view<std::uint64_t>("vectors.indptr"), documents.row_offsets) ||
      !std::ranges::equal(file.view<std::uint32_t>("vectors.indices"), documents.columns) ||
      !std::ranges::equal(file.view<float>("vectors.data"), documents.values, is_close))
    return Check::wrong("the model's vectors are not the reference's");
  std::vector<Link> held_out;
  file.copy_to("links.held_out", held_out);
  if (held_out != problem.corpus.links.held_out)
    return Check::wrong("the model holds out other links than the reference");

  const std::span rows = file.view<float>("U");
  const std::span bias = file.view<float>("b");
  const std::span weight = file.view<float>("learnt_weight");
  if (bias.empty() || rows.size() != documents.terms() * bias.size() || weight.size() != 1)
    return Check::wrong("the model's tensors do not fit each other");
  const Model model(rows, bias);
  const double error =
      error_of(blend(problem.held_out.cosine_leads(), problem.held_out.learnt_leads(model), weight[0]));
  if (error <= most_error) return Check::done();
  return Check::wrong(fmt::format("the model's held-out error is {:.4f}, above {:.4f}", error, most_error));
}

}  // namespace breakeven::ssi

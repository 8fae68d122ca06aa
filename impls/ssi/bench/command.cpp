#include "impls/ssi/bench/command.hpp"

#include <fmt/format.h>

#include <cmath>

#include "datasets/flags.hpp"
#include "datasets/formats/safetensors.hpp"
#include "datasets/generate/wiki_export.hpp"
#include "datasets/io/bzip2_writer.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::ssi {
namespace {

namespace fs = std::filesystem;

/// The tool reads a folder in the order of its names, which must be that of the documents.
std::string file_name_of(std::size_t document) { return fmt::format("{:09}.txt", document); }

/// These two write the corpus, unless another case has, and return the arguments that name it and its size.
CommandLine write_folder(const Case& c, const Context& context) {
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
  return {.arguments = {folder, "--links", links}, .work = {.bytes = bytes}};
}

CommandLine write_export(const Case& c, const Context& context) {
  const fs::path path = context.scratch / "export.xml.bz2";
  if (!fs::exists(path)) {
    constexpr std::size_t articles_a_stream = 2000;
    const datasets::Topics topics = topics_of(c, context);
    const datasets::WikiExport wiki{topics, CounterRandom(context.seed).fork(6)};
    Names streams(divide_up(c.count("documents"), articles_a_stream));
    parallel_for(c.count("documents"), articles_a_stream, [&](std::size_t first, std::size_t count) {
      std::string xml(first == 0 ? datasets::WikiExport::opening : "");
      for (std::size_t document = first; document < first + count; ++document) wiki.append(document, xml);
      if (first + count == c.count("documents")) xml += datasets::WikiExport::closing;
      streams[first / articles_a_stream] = datasets::bzip2_stream(xml);
    });
    write_file(path, bytes_of(join(streams, "")));
  }
  return {.arguments = {path}, .work = {.bytes = fs::file_size(path)}};
}

CommandLine name_given_input(const Case& c, const Context& context) {
  Names arguments = datasets::InputFlags(datasets::InputFlags::Kind::corpus, c).arguments(context.user_input);
  if (const fs::path links = links_file_of(c, context); !links.empty())
    arguments.insert(arguments.end(), {"--links", links});
  if (!c.word("link_columns").empty())
    arguments.insert(arguments.end(), {"--link-columns", join(split(c.word("link_columns"), ':'), ",")});
  return {.arguments = arguments, .work = {.bytes = static_cast<std::uint64_t>(size_on_disk(context.user_input))}};
}

}  // namespace

CommandLine command_line_of(const Case& c, const Context& context, const fs::path& output) {
  CommandLine line = c.reads_as_given()             ? name_given_input(c, context)
                     : c.word("source") == "export" ? write_export(c, context)
                                                    : write_folder(c, context);
  line.arguments.insert(line.arguments.begin(), "train");
  line.arguments.insert(line.arguments.end(), {"--model", output, "--seed", std::to_string(context.seed), "--words",
                                               std::to_string(c.count("words"))});
  return line;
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

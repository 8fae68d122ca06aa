// One rank of an mpi case.
#include "harness/mpi/ranks.hpp"

#include "datasets/io/single_text.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/system.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/cluster.hpp"
#include "impls/xml/core/text_input.hpp"

namespace breakeven::xml {
namespace {

void measure(const World& world, const OutsideRequest& request) {
  Options options = options_of(request.c);
  const bool is_master = world.rank() == 0 && options.method == Method::paper;
  const auto ranks_on = parse_enum<RanksOn>("", request.c.word("ranks_on"), ranks_on_names);
  const RankPlacement placement = share_out_gpus(world, is_master ? RanksOn::cpu : ranks_on, request.device);
  options.backend = placement.has_gpu ? Backend::cuda : is_master ? Backend::omp : Backend::seq;
  if (!is_master)
    options.threads = placement.has_gpu ? std::max(1, usable_threads() * placement.hosts / world.size()) : 1;
  const auto cluster = make_cluster(world, options);

  // Opening and mapping the file are timed. Closing and unmapping it are not.
  const std::filesystem::path path = request.folder / document_file;
  Source source;
  std::optional<MappedFile> mapping;
  Summary summary;
  const auto close_file = [&] {
    source = {};
    mapping.reset();
  };
  const auto parse_file = [&] {
    source = file_source(datasets::open_regular_file(path), options.threads);
    if (is_master) source.mapped = {mapping.emplace(path).as<char>().data(), source.size};
    summary = cluster->parse(source, true);
  };
  const OutsideRequest::Answer answer =
      time_on_ranks(world, request, placement, {close_file, parse_file, [&] { cluster->poison(); }});

  Tree tree = cluster->gather();
  if (world.rank() > 0) return;
  tree.summary = summary;
  write_tree(tree, request.output);
  request.respond(answer);
}

}  // namespace

void run_ranks(const OutsideRequest& request) {
  const World world;
  run_or_abort(world, [&] { measure(world, request); });
}

}  // namespace breakeven::xml

// One rank of an mpi case.
#include <fmt/format.h>

#include "harness/measure/command.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/system.hpp"

#include "datasets/io/single_text.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/bench/workload.hpp"
#include "impls/xml/core/text_input.hpp"
#include "impls/xml/mpi/message.hpp"

namespace breakeven::xml {
namespace {

/// Figures repeat it.
std::string describe_sharing(const World& world, const Placement& placement) {
  Names shared;
  const auto add = [&](int users, int count, const char* what) {
    if (users > count) shared.push_back(count == 1 ? fmt::format("one {}", what) : fmt::format("{} {}s", count, what));
  };
  add(world.size(), placement.hosts, "host");
  add(placement.gpu_ranks, placement.gpus, "GPU");
  return shared.empty() ? "" : "ranks shared " + join(shared, " and ");
}

void measure(const World& world, const OutsideRequest& request) {
  const bool is_first = world.rank() == 0;
  Options options = options_of(request.c);
  const bool is_master = is_first && options.method == Method::paper;
  const auto ranks_on = parse_enum<RanksOn>("", request.c.word("ranks_on"), ranks_on_names);
  const Placement placement = share_out_gpus(world, is_master ? RanksOn::cpu : ranks_on, request.device);
  options.backend = placement.has_gpu ? Backend::cuda : is_master ? Backend::omp : Backend::seq;
  if (!is_master)
    options.threads = placement.has_gpu ? std::max(1, usable_threads() * placement.hosts / world.size()) : 1;
  const auto cluster = make_cluster(world, options);

  RequestedCapture capture(request, placement.has_gpu, world.rank(), [&] { world.barrier(); });
  Summary summary;
  const auto timed_parse = [&] {
    world.barrier();
    const double start = now_seconds();
    Source source = file_source(datasets::open_regular_file(request.folder / document_file), options.threads);
    std::optional<MappedFile> file;
    if (is_master) source.mapped = {file.emplace(request.folder / document_file).as<char>().data(), source.size};
    summary = cluster->parse(source, true);
    world.barrier();
    return now_seconds() - start;
  };

  timed_parse();
  std::vector<PhaseTime> phases;
  {
    PhaseRecorder recorder;
    timed_parse();
    phases = recorder.totals();
  }
  std::vector<double> seconds;

  const double start = now_seconds();
  for (bool goes_on = true; goes_on;) {
    unpack(world.exchange(pack(request.wants_more(seconds.size() + 1, now_seconds() - start))).front(), goes_on);
    if (!goes_on) {
      cluster->poison();
      capture.start();
    }
    seconds.push_back(timed_parse());
  }
  capture.stop();
  Tree tree = cluster->gather();
  if (!is_first) return;

  tree.summary = summary;
  write_tree(tree, request.output);
  request.respond(
      {seconds, {{"hosts", placement.hosts}, {"gpus", placement.gpus}}, phases, describe_sharing(world, placement)});
}

}  // namespace

void run_or_abort(const World& world, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    std::fflush(stdout);
    fmt::print(stderr, "breakeven: {}{}\n", world.rank() > 0 ? fmt::format("rank {}: ", world.rank()) : "",
               error.what());
    world.abort(dynamic_cast<const InputError*>(&error) != nullptr ? exit_code::bad_input : exit_code::case_failed);
  }
}

void run_ranks(const OutsideRequest& request) {
  const World world;
  run_or_abort(world, [&] { measure(world, request); });
}

}  // namespace breakeven::xml

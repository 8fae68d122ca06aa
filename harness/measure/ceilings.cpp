#include "harness/measure/ceilings.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "harness/os/files.hpp"
#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/random.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {

double host_seconds(const std::function<void()>& work) {
  const double start = now_seconds();
  work();
  return now_seconds() - start;
}

double best_rate(std::size_t bytes, const std::vector<std::function<double()>>& ways) {
  constexpr std::size_t least_repetitions = 3;
  constexpr std::size_t most_repetitions = 9;
  constexpr double budget = 0.25;
  double best = 0;
  for (const auto& way : ways) {
    way();
    std::vector<double> seconds;
    const double deadline = now_seconds() + budget;
    while (seconds.size() < least_repetitions || (seconds.size() < most_repetitions && now_seconds() < deadline)) {
      seconds.push_back(way());
    }
    best = std::max(best, static_cast<double>(bytes) / estimate_median(seconds).median);
  }
  return best;
}

double speed_up_of_ceiling(std::string_view name, double before, double after) {
  return name == "launch_latency" ? before / after : after / before;
}

void keep_best(Ceilings& ceilings, const Ceilings& others) {
  for (const auto& [name, other] : others) {
    const auto own = ceilings.find(name);
    if (own != ceilings.end() && speed_up_of_ceiling(name, own->second, other) > 1) own->second = other;
  }
}

Ceilings measure_host_ceilings(std::size_t buffer_bytes) {
  constexpr std::size_t piece = std::size_t{2} << 20;
  const HostBuffer source(buffer_bytes);
  const HostBuffer destination(buffer_bytes);
  const auto words = source.as<std::uint64_t>();
  parallel_for(words.size(), piece, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) words[i] = CounterRandom(0)(i);
  });

  std::atomic<std::uint64_t> sum{0};
  const auto read = [&](std::size_t first, std::size_t bytes) { sum += stream_sum(&words[first / 8], bytes / 8); };
  const auto streamed = [&](std::size_t first, std::size_t bytes) {
    stream_copy(destination.data() + first, source.data() + first, bytes);
  };
  const auto library = [&](std::size_t first, std::size_t bytes) {
    std::memcpy(destination.data() + first, source.data() + first, bytes);
  };

  Ceilings ceilings;
  for (const std::string suffix : {"one", "all"}) {
    const int threads = suffix == "one" ? 1 : usable_threads();
    const auto timed = [&](const auto& body, std::size_t grain) {
      return [&, grain] { return host_seconds([&] { parallel_for(buffer_bytes, grain, body, threads); }); };
    };
    ceilings["host_read_" + suffix] = best_rate(buffer_bytes, {timed(read, piece)});
    // memcpy picks its method by size, so it gets whole shares.
    ceilings["host_copy_" + suffix] =
        best_rate(buffer_bytes, {timed(streamed, piece), timed(library, divide_up(buffer_bytes, threads))});
  }
  return ceilings;
}

namespace {

/// As pwrite, but the disk starts early, as it does for the tools' outputs.
ssize_t write_early(int file, const void* bytes, std::size_t size, off_t offset) {
  const ssize_t written = pwrite(file, bytes, size, offset);
  if (written > 0) start_write_back(file, offset, offset + written);
  return written;
}

}  // namespace

Ceilings measure_file_ceilings(std::size_t file_bytes, const std::filesystem::path& folder) {
  // A piece stays in a core's cache, so only the file's side of each copy goes to memory.
  constexpr std::size_t piece = std::size_t{256} << 10;
  const ScratchFolder scratch(folder);
  const std::filesystem::path path = scratch.path() / "file";
  const auto pass = [&](const Descriptor& file, int threads, const auto& transfer, const char* action) {
    const auto share = [&](std::size_t first, std::size_t bytes) {
      std::vector<std::uint64_t> words(piece / sizeof(std::uint64_t));
      for (std::size_t i = 0; i < words.size(); ++i) words[i] = CounterRandom(first)(i);
      for (std::size_t at = first, done = 0; at < first + bytes; at += done) {
        done = transfer(file.get(), words.data(), std::min(piece, first + bytes - at), static_cast<off_t>(at));
        if (done == 0 || done > piece) throw_file_error(path, action);
      }
    };
    parallel_for(file_bytes, divide_up(file_bytes, threads), share, threads);
  };
  const auto writing = [&](int threads, bool syncs) {
    return [&, threads, syncs] {
      std::filesystem::remove(path);
      const Descriptor file = open_file(path, O_WRONLY | O_CREAT);
      return host_seconds([&] {
        pass(file, threads, syncs ? write_early : pwrite, "write");
        if (syncs && fdatasync(file.get()) != 0) throw_file_error(path, "write");
      });
    };
  };
  Ceilings ceilings;
  ceilings["file_write"] = best_rate(file_bytes, {writing(1, false), writing(usable_threads(), false)});
  ceilings["file_sync"] = best_rate(file_bytes, {writing(1, true), writing(usable_threads(), true)});
  const Descriptor file = open_file(path, O_RDONLY);
  for (const std::string suffix : {"one", "all"}) {
    const int threads = suffix == "one" ? 1 : usable_threads();
    const auto reading = [&] { return host_seconds([&] { pass(file, threads, pread, "read"); }); };
    ceilings["file_read_" + suffix] = best_rate(file_bytes, {reading});
  }
  return ceilings;
}

Traffic one_pass_traffic(const Case& c, double input_bytes, double output_bytes) {
  if (c.backend() != Backend::cuda) return {.host_read = input_bytes, .host_write = output_bytes};
  if (c.scope == Scope::resident) return {.device_read = input_bytes, .device_write = output_bytes};
  return {.to_device = input_bytes, .from_device = output_bytes};
}

std::optional<Floor> find_floor(const Case& c, const Traffic& traffic, const Ceilings& ceilings) {
  std::optional<Floor> floor;
  const auto raise_to = [&](const std::string& name, double seconds) {
    if (seconds > (floor ? floor->seconds : 0)) floor = {name, seconds};
  };
  const auto bound_by = [&](const std::string& name, double bytes) {
    if (ceilings.contains(name)) raise_to(name, bytes / ceilings.at(name));
  };
  const std::string suffix = c.threads() == 1 && c.backend() != Backend::mpi ? "one" : "all";
  bound_by("host_copy_" + suffix, std::min(traffic.host_read, traffic.host_write));
  bound_by("host_read_" + suffix, traffic.host_read);
  bound_by("both_ways", std::min(traffic.to_device, traffic.from_device));
  bound_by("host_to_device", traffic.to_device);
  bound_by("device_to_host", traffic.from_device);
  bound_by("device_copy", std::min(traffic.device_read, traffic.device_write));
  bound_by("device_read", traffic.device_read);
  bound_by("device_cache_read", traffic.device_cache_read);
  bound_by("file_read_" + suffix, traffic.file_read);
  bound_by("file_write", traffic.file_write);
  bound_by("file_sync", traffic.file_sync);
  // Events do not see a launch's round trip.
  if (c.backend() == Backend::cuda && c.scope != Scope::resident && ceilings.contains("launch_latency")) {
    raise_to("launch_latency", ceilings.at("launch_latency"));
  }
  return floor;
}

}  // namespace breakeven

#include "impls/xml/mpi_world.hpp"

#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

namespace breakeven::xml {
namespace {

/// MPI counts in an int. A message ends with a part that is shorter than this.
constexpr std::size_t part_bytes = std::size_t{1} << 30;

}  // namespace

World::World() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm neighbours = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &neighbours);
  MPI_Allreduce(&rank_, &host_, 1, MPI_INT, MPI_MIN, neighbours);
  MPI_Comm_free(&neighbours);
}

void World::finalize() { MPI_Finalize(); }

std::string World::absence() { return ""; }

void World::send(int to, std::string_view message) const {
  for (std::size_t at = 0; at <= message.size(); at += part_bytes) {
    const std::string_view part = message.substr(at, part_bytes);
    MPI_Send(part.data(), static_cast<int>(part.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD);
  }
}

std::pair<int, std::string> World::receive(int from) const {
  std::string message;
  for (int size = part_bytes; size == part_bytes;) {
    MPI_Status status;
    MPI_Probe(from == anyone ? MPI_ANY_SOURCE : from, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    from = status.MPI_SOURCE;
    message.resize(message.size() + size);
    MPI_Recv(message.data() + message.size() - size, size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return {from, std::move(message)};
}

Names World::exchange(std::string_view message) const {
  const std::uint64_t own = message.size();
  std::vector<std::uint64_t> wide_sizes(size_);
  MPI_Allgather(&own, 1, MPI_UINT64_T, wide_sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  const std::uint64_t total = std::reduce(wide_sizes.begin(), wide_sizes.end());
  if (total > INT32_MAX) throw std::length_error("the ranks have more than 2 GiB of unresolved tags to exchange");
  const std::vector<int> sizes(wide_sizes.begin(), wide_sizes.end());
  std::vector<int> starts(size_);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string all(total, '\0');
  MPI_Allgatherv(message.data(), sizes[rank_], MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  Names messages;
  for (int rank = 0; rank < size_; ++rank) messages.push_back(all.substr(starts[rank], sizes[rank]));
  return messages;
}

void World::barrier() const { MPI_Barrier(MPI_COMM_WORLD); }

void World::abort(int exit_code) const {
  MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::abort();
}

}  // namespace breakeven::xml

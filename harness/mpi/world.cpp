#include "harness/mpi/world.hpp"

#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

/// MPI counts in an int, so a message travels in parts of this size. A shorter part, which may be empty, ends it.
constexpr std::size_t part_bytes = std::size_t{1} << 30;
constexpr int message_tag = 0;
constexpr int stop_tag = 1;

bool is_mpi_initialized() {
  int answer = 0;
  MPI_Initialized(&answer);
  return answer != 0;
}

bool is_mpi_finalized() {
  int answer = 0;
  MPI_Finalized(&answer);
  return answer != 0;
}

}  // namespace

World::World() : finalizes_mpi_(!is_mpi_initialized()) {
  if (is_mpi_finalized()) throw InputError("MPI has been finalised, and a process cannot start it again");
  int provided = 0;
  if (finalizes_mpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  join(MPI_Comm_c2f(MPI_COMM_WORLD));
}

World::World(int communicator) {
  if (!is_mpi_initialized() || is_mpi_finalized())
    throw InputError("a World takes a communicator only between MPI_Init and MPI_Finalize");
  if (MPI_Comm_f2c(communicator) == MPI_COMM_NULL)
    throw InputError("the communicator is MPI_COMM_NULL: make the World only on the ranks that belong to it");
  int has_two_groups = 0;
  MPI_Comm_test_inter(MPI_Comm_f2c(communicator), &has_two_groups);
  if (has_two_groups != 0) throw InputError("a World cannot use an intercommunicator: see MPI_Intercomm_merge");
  join(communicator);
}

void World::join(int communicator) {
  MPI_Comm own = MPI_COMM_NULL;
  if (MPI_Comm_dup(MPI_Comm_f2c(communicator), &own) != MPI_SUCCESS)
    throw std::runtime_error("MPI cannot duplicate the communicator");
  // The duplicate inherits the caller's error handler, which may return errors that nothing here looks at.
  MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
  communicator_ = MPI_Comm_c2f(own);
  MPI_Comm_rank(own, &rank_);
  MPI_Comm_size(own, &size_);

  MPI_Comm same_host = MPI_COMM_NULL;
  MPI_Comm_split_type(own, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &same_host);
  MPI_Allreduce(&rank_, &host_, 1, MPI_INT, MPI_MIN, same_host);
  MPI_Comm_free(&same_host);
}

void World::leave() const {
  // A World in the caller's main() outlives the MPI_Finalize at the end of it.
  if (is_mpi_finalized()) return;
  MPI_Comm own = MPI_Comm_f2c(communicator_);
  MPI_Comm_free(&own);
  if (finalizes_mpi_) MPI_Finalize();
}

std::string World::absence() { return ""; }

void World::send(int to, std::string_view message) const {
  bytes_sent_ += message.size();
  for (std::size_t at = 0; at <= message.size(); at += part_bytes) {
    const std::string_view part = message.substr(at, part_bytes);
    MPI_Send(part.data(), static_cast<int>(part.size()), MPI_BYTE, to, message_tag, MPI_Comm_f2c(communicator_));
  }
}

std::pair<int, std::string> World::receive(int from) const {
  MPI_Comm own = MPI_Comm_f2c(communicator_);
  std::string message;
  for (int size = part_bytes; size == part_bytes;) {
    MPI_Status status;
    MPI_Probe(from == anyone ? MPI_ANY_SOURCE : from, message_tag, own, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    from = status.MPI_SOURCE;
    message.resize(message.size() + size);
    MPI_Recv(message.data() + message.size() - size, size, MPI_BYTE, from, message_tag, own, MPI_STATUS_IGNORE);
  }
  return {from, std::move(message)};
}

std::vector<std::string> World::exchange(std::string_view message) const {
  MPI_Comm own = MPI_Comm_f2c(communicator_);
  const std::uint64_t own_size = message.size();
  bytes_sent_ += own_size;
  std::vector<std::uint64_t> wide_sizes(size_);
  MPI_Allgather(&own_size, 1, MPI_UINT64_T, wide_sizes.data(), 1, MPI_UINT64_T, own);
  const std::uint64_t total = std::reduce(wide_sizes.begin(), wide_sizes.end());
  if (total > INT32_MAX) throw std::length_error("the ranks have more than 2 GiB to exchange");

  const std::vector<int> sizes(wide_sizes.begin(), wide_sizes.end());
  std::vector<int> starts(size_);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string all(total, '\0');
  MPI_Allgatherv(message.data(), sizes[rank_], MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE, own);
  std::vector<std::string> messages(size_);
  for (int rank = 0; rank < size_; ++rank) messages[rank] = all.substr(starts[rank], sizes[rank]);
  return messages;
}

std::vector<std::string> World::deal(std::vector<std::string> messages) const {
  MPI_Comm own = MPI_Comm_f2c(communicator_);
  std::vector<std::string> received(size_);
  received[rank_] = std::move(messages.at(rank_));
  // In each round every rank sends to one and receives from one, so none is flooded.
  for (int distance = 1; distance < size_; ++distance) {
    const int to = (rank_ + distance) % size_;
    const int from = (rank_ + size_ - distance) % size_;
    const std::string message = std::move(messages.at(to));
    bytes_sent_ += message.size();
    std::vector<MPI_Request> parts(message.size() / part_bytes + 1);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::string_view part = std::string_view(message).substr(i * part_bytes, part_bytes);
      MPI_Isend(part.data(), static_cast<int>(part.size()), MPI_BYTE, to, message_tag, own, &parts[i]);
    }
    received[from] = receive(from).second;
    MPI_Waitall(static_cast<int>(parts.size()), parts.data(), MPI_STATUSES_IGNORE);
  }
  return received;
}

void World::call_for_stop() const {
  for (int rank = 0; rank < size_; ++rank) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, stop_tag, MPI_Comm_f2c(communicator_), &request);
    MPI_Request_free(&request);
  }
}

bool World::is_stop_called_for() const {
  int is_there = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, stop_tag, MPI_Comm_f2c(communicator_), &is_there, MPI_STATUS_IGNORE);
  return is_there != 0;
}

void World::accept_stop(int caller) const {
  MPI_Recv(nullptr, 0, MPI_BYTE, caller, stop_tag, MPI_Comm_f2c(communicator_), MPI_STATUS_IGNORE);
}

void World::barrier() const { MPI_Barrier(MPI_Comm_f2c(communicator_)); }

void World::abort(int exit_code) const {
  MPI_Abort(MPI_Comm_f2c(communicator_), exit_code);
  std::abort();
}

}  // namespace breakeven

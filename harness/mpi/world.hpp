#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace breakeven {

/// The MPI ranks that work together, and the messages between them. It talks on a duplicate of a communicator, so its
/// messages never meet those of the caller. All its ranks make it together, use it from one thread at a time, and
/// destroy it together. An error in MPI ends the job.
///
///     const World world;                       // all ranks of the job
///     const World world(MPI_Comm_c2f(group));  // some ranks of a program that uses MPI itself
class World {
 public:
  /// All ranks of the job. If nobody has initialised MPI, it does so, and finalises MPI when it is destroyed. Throws an
  /// InputError if this build has no MPI, or if MPI has been finalised.
  World();

  /// The ranks of one of the caller's communicators. It takes the integer that MPI_Comm_c2f gives, so that this header
  /// needs no <mpi.h>. The caller initialises and finalises MPI, and may free the communicator at once. Throws an
  /// InputError if MPI is not running, or if the communicator is null or an intercommunicator.
  explicit World(int communicator);

  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { leave(); }

  /// Why this build has no MPI, or an empty string if it has.
  static std::string absence();

  /// This process's rank within the communicator, and the number of ranks in it.
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Identifies this rank's host: it is the lowest rank that runs there.
  int host() const { return host_; }

  /// Sends a message of any size. It may wait until the other rank receives it.
  void send(int to, std::string_view message) const;

  static constexpr int anyone = -1;
  /// Waits for a message from one rank, or from `anyone`. Returns the sender and the message.
  std::pair<int, std::string> receive(int from) const;

  /// All ranks call it, and each gets the messages of all, in the order of their ranks. Throws std::length_error if
  /// they come to more than 2 GiB.
  std::vector<std::string> exchange(std::string_view message) const;

  /// All ranks call it, with a message of any size for each. Each gets those that are for it, in the order of their
  /// senders.
  std::vector<std::string> deal(std::vector<std::string> messages) const;

  /// The bytes that this rank has given to the functions above for other ranks. One for all ranks counts once.
  std::uint64_t bytes_sent() const { return bytes_sent_; }

  /// Lets a rank that has failed reach the others in the midst of their work. It calls for a stop, which they can ask
  /// about at any time. Before the World is destroyed, all ranks must accept the stop of each rank that has called.
  void call_for_stop() const;
  bool is_stop_called_for() const;
  void accept_stop(int caller) const;

  /// Waits until all ranks have called it.
  void barrier() const;

  /// Ends every rank, with this exit code for the job.
  [[noreturn]] void abort(int exit_code) const;

 private:
  void join(int communicator);
  void leave() const;

  /// The duplicate, as MPI_Comm_c2f gives it.
  int communicator_ = 0;
  bool finalizes_mpi_ = false;
  int rank_ = 0;
  int size_ = 1;
  int host_ = 0;
  mutable std::uint64_t bytes_sent_ = 0;
};

}  // namespace breakeven

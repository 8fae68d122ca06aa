#pragma once

#include <string>
#include <utility>

#include "harness/runtime/names.hpp"

namespace breakeven::xml {

/// The ranks of an MPI job. A process makes one, once, and uses it from one thread. An error in MPI ends the job.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { finalize(); }

  /// Why this build has no MPI, or nothing.
  static std::string absence();

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The lowest rank on the same host.
  int host() const { return host_; }

  void send(int to, std::string_view message) const;

  static constexpr int anyone = -1;
  /// The sender and its message.
  std::pair<int, std::string> receive(int from) const;

  /// Each rank's short message, for all ranks.
  Names exchange(std::string_view message) const;
  void barrier() const;

  /// Ends every rank.
  [[noreturn]] void abort(int exit_code) const;

 private:
  static void finalize();

  int rank_ = 0;
  int size_ = 1;
  int host_ = 0;
};

}  // namespace breakeven::xml

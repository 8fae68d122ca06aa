#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "harness/measure/case.hpp"
#include "harness/measure/description.hpp"

/// The contract between the harness and a workload. A Workload loads an Input for each group of cases, and the Input
/// prepares an Instance for each case. docs/adding-a-workload.md walks through it.
namespace breakeven {

/// What an Instance says of its output.
struct Check {
  enum class State { done, wrong, more, gave_up };
  State state = State::done;
  std::string note;
  /// For training: the held-out error so far, as a share, which is recorded against time.
  std::optional<double> quality;

  static Check done(std::optional<double> quality = {}) { return {State::done, "", quality}; }
  static Check wrong(std::string first_mismatch) { return {State::wrong, std::move(first_mismatch)}; }
  /// Training has not reached its target: step again.
  static Check more(double quality) { return {State::more, "", quality}; }
  /// Training never will, as when it diverges. The case is `ok`, with a note and no time.
  static Check gave_up(std::string why) { return {State::gave_up, std::move(why)}; }
};

/// The fewest bytes that a case must move along each path. They set its ceiling.
struct Traffic {
  double host_read = 0;
  double host_write = 0;
  double to_device = 0;
  double from_device = 0;
  double device_read = 0;
  double device_write = 0;
  /// For data that is read again and again, and so may come from L2.
  double device_cache_read = 0;
  /// From and into the page cache, and all the way to the disk.
  double file_read = 0;
  double file_write = 0;
  double file_sync = 0;
};

/// What the last repetition did.
struct Work {
  /// The input, counted once.
  std::uint64_t bytes = 0;
  std::uint64_t items = 0;
  Traffic traffic;
  /// Below 1 if it ran on a prefix of the input.
  double input_share = 1;
  /// Input that a cuda case handed to the host.
  std::uint64_t host_fallback_bytes = 0;
  /// Values for the Description's counters.
  std::map<std::string, double> counters;
  /// Of real data, in the unit of the size axis, where `bytes` or `items` does not say it.
  double input_size = 0;
};

/// One case, ready to run again and again. Only step() is timed. Instances of a group take turns and may share
/// buffers: no other runs between an instance's poison() and its check().
class Instance {
 public:
  virtual ~Instance() = default;

  /// Spoils the output, so that whatever a run leaves unwritten fails the check. Called before each checked run.
  virtual void poison() = 0;

  /// Restores what a run uses up, such as a model or input that is changed in place. Called before every run.
  virtual void reset() {}

  /// Does the work, or one epoch of it. A resident cuda case enqueues it on the stream given to Input::prepare;
  /// any other returns once all its output is in place.
  virtual void step() = 0;

  virtual Check check() = 0;
  virtual Work work() const = 0;

  /// True if a run takes as many steps as it needs: the harness then checks after each, and adds up their times.
  virtual bool trains() const { return false; }
};

/// What a case in the command scope types after the tool's name, or after its peer's script. The harness adds the
/// backend, the variant, the threads and the device.
struct CommandLine {
  Names arguments;
  /// Its result goes to standard output. Otherwise the arguments name the output, which may be a folder.
  bool prints = false;
  /// The harness fills in the traffic.
  Work work;
  /// The size of the files that it reads, where that is not `work.bytes`.
  std::uint64_t input_bytes = 0;
};

/// A group's data and the reference's output for it. It outlives its instances.
class Input {
 public:
  virtual ~Input() = default;

  virtual std::string checksum() const = 0;

  /// `stream` is null unless the case is a resident cuda case.
  virtual std::unique_ptr<Instance> prepare(const Case& c, StreamHandle stream) = 0;

  /// For cases that run outside (peers in Python, MPI, the cold scope): writes their input into `folder`, which
  /// the whole group shares, and checks the file that they leave. For training, the work is one step's.
  virtual Work write_files(const Case& c, const std::filesystem::path& folder);
  virtual Check check_file(const Case& c, const std::filesystem::path& output);

  /// The same for the command scope: writes into `folder` the files that a user would have, and checks what the
  /// command has written. An InputError of the check makes the case wrong.
  virtual CommandLine command_line(const Case& c, const std::filesystem::path& folder,
                                   const std::filesystem::path& output);
  virtual Check check_command(const Case& c, const std::filesystem::path& output);
};

/// What a whole run has in common.
struct Context {
  std::uint64_t seed = 1;
  int device = 0;
  /// The path given with --input.
  std::filesystem::path user_input;
  /// An existing folder for files that last as long as the Input.
  std::filesystem::path scratch;
  /// Which of a case's fresh processes this is, counted from 0. A case may draw other random numbers in each.
  std::size_t process = 0;
};

/// A forecast made without loading anything, for --dry-run and for fitting cases into memory.
struct Estimate {
  /// The Input, with its reference and the buffers that its instances share.
  double input_bytes = 0;
  /// What this case adds.
  double host_bytes = 0;
  double device_bytes = 0;
  double load_seconds = 0;
  double repetition_seconds = 0;
  /// If so, the budget of a training run caps a repetition, and the untimed runs are single steps.
  bool trains = false;
  /// If so, its result varies with its threads' timing, and a claim needs more processes of it.
  bool races = false;
};

class Command;
struct OutsideRequest;

class Workload {
 public:
  explicit Workload(Description description);
  virtual ~Workload() = default;

  const Description& description() const { return description_; }

  /// Called in the supervisor, so neither may use CUDA or OpenMP. An obstacle says why a case is skipped.
  virtual Estimate estimate(const Case& c, const Context& context) const = 0;
  virtual std::string obstacle(const Case& /*c*/) const { return ""; }

  /// Whether the user's input is one file of plain text, whose bytes are those that the size axis counts.
  virtual bool has_plain_input(const Case& /*c*/, const Context& /*context*/) const { return false; }

  /// Builds the input that `c` and the rest of its group share. An InputError here ends the whole run.
  virtual std::unique_ptr<Input> load(const Case& c, const Context& context) const = 0;

  /// Does a case's whole work in a fresh process: reads what write_files left in `folder`, calls `stop_clock` when
  /// the output is complete in memory, and then writes it to `output`.
  virtual void run_cold(const Case& c, const std::filesystem::path& folder, const std::filesystem::path& output,
                        const std::function<void()>& stop_clock) const;

  /// Does one rank's share of an mpi case, warm-up and repetitions included.
  virtual void run_rank(const OutsideRequest& request) const;

  /// The subcommand that offers the workload on a user's own files, if there is one.
  virtual std::unique_ptr<Command> tool() const;

 private:
  Description description_;
};

}  // namespace breakeven

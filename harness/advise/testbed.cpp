#include "harness/advise/testbed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

bool is_gpu(const Case& c) { return c.backend() == Backend::cuda; }
bool is_generated(const Case& c) {
  return !c.dataset.is_user_input() && c.workload->description().find_dataset(c.dataset.base)->generated;
}

Selection selection_for(const Description& description, const Names& settings, const Context& context) {
  Selection selection = parse_settings(description, settings);
  for (const std::string& key : {description.size_axis()->name, std::string(head_axis_name)}) {
    if (selection.contains(key)) throw InputError(fmt::format("--set {}: advise chooses the sizes itself", key));
  }
  if (description.source.empty() && selection.contains(reads_axis_name))
    throw InputError("--set reads: advise times both ways of reading itself");
  if (!context.user_input.empty()) {
    require_user_input(description, context);
    if (selection.contains("dataset")) throw InputError("give --input or --set dataset, not both");
    selection["dataset"] = {{"input"}};
  }
  Names defaults = description.advice_settings;
  defaults.insert(defaults.end(), {"scope=resident,end-to-end,files,cold,command", "host_memory=pinned,pageable"});
  selection.merge(parse_settings(description, defaults));
  return selection;
}

/// Each side's tuned variants. A side that has none, or whose variants the user names, keeps all that do the whole
/// work.
std::vector<Case> rivals_of(const Workload& workload, const Selection& selection) {
  std::vector<Case> cases = expand(workload, selection, Scale::quick);
  std::erase_if(cases,
                [](const Case& c) { return c.backend() == Backend::mpi || c.variant->kind == Variant::Kind::partial; });
  for (const bool gpu : {false, true}) {
    const auto is_on_side = [&](const Case& c) { return is_gpu(c) == gpu; };
    const auto is_tuned = [&](const Case& c) { return is_on_side(c) && c.variant->kind == Variant::Kind::tuned; };
    if (std::ranges::none_of(cases, is_on_side)) {
      throw InputError(fmt::format("advise sets the CPU against the GPU, and no {} case of {} is selected",
                                   gpu ? "cuda" : "seq or omp", workload.description().name));
    }
    if (!selection.contains("variant") && std::ranges::any_of(cases, is_tuned))
      std::erase_if(cases, [&](const Case& c) { return is_on_side(c) && !is_tuned(c); });
  }
  // A command starts on all threads, and timing it on one as well would cost the time that larger sizes need.
  const auto is_command_on = [](Backend backend) {
    return [backend](const Case& c) { return c.scope == Scope::command && c.backend() == backend; };
  };
  if (std::ranges::any_of(cases, is_command_on(Backend::omp))) std::erase_if(cases, is_command_on(Backend::seq));
  const auto has_other_input = [&](const Case& c) { return c.input_id() != cases.front().input_id(); };
  if (std::ranges::any_of(cases, has_other_input)) throw InputError("--set: advise takes one input at a time");
  if (cases.front().dataset.repeats > 1) throw InputError("--set dataset: advise repeats the set itself");
  return cases;
}

double size_of(const Case& c, const Work& work, const Axis& axis) {
  if (c.values.contains(axis.name)) return c.number(axis.name);
  const auto counted = static_cast<double>(axis.kind == Axis::Kind::bytes ? work.bytes : work.items);
  return work.input_size > 0 ? work.input_size : counted / work.input_share;
}

/// Outside a command, the work needs room for its input and its output. Training goes over its data many times.
double host_bytes_of(const Case& c, const Work& work, const Context& context) {
  if (work.counters.contains(peak_memory_counter)) return work.counters.at(peak_memory_counter);
  if (const Estimate estimate = c.workload->estimate(c, context); estimate.trains) return estimate.input_bytes;
  const Traffic& moved = work.traffic;
  return (moved.host_read + moved.host_write + moved.to_device + moved.from_device) / work.input_share;
}

}  // namespace

std::string format_size(const Axis& axis, double size) {
  return axis.kind == Axis::Kind::bytes ? format_bytes(size) : fmt::format("{:.0f} {}", size, axis.name);
}

WorkloadTestbed::WorkloadTestbed(const Workload& workload, const Names& settings, Context context, const Json& machine,
                                 const ReferenceGpu* reference, double deadline)
    : size_axis_(*workload.description().size_axis()),
      context_(std::move(context)),
      admission_(machine, context_),
      reference_(reference),
      deadline_(deadline),
      cases_(rivals_of(workload, selection_for(workload.description(), settings, context_))) {
  if (cases_.front().dataset.is_user_input() && context_.user_input.empty())
    throw InputError("the data set 'input' needs --input PATH");
}

double WorkloadTestbed::now() const { return now_seconds(); }

double WorkloadTestbed::smallest_size() const {
  return std::max(size_axis_.minimum, size_axis_.kind == Axis::Kind::bytes ? 4096.0 : 256.0);
}

double WorkloadTestbed::largest_size() const {
  if (cases_.front().values.contains(head_axis_name) && !whole_)
    return description().find_axis(head_axis_name)->maximum;
  // Generated and repeated data grow no further than this. A user's own input does.
  const double most = std::min(size_axis_.maximum, size_axis_.kind == Axis::Kind::bytes ? 0x1p31 : 0x1p26);
  return std::max(whole_.value_or(0), most);
}

Scopes WorkloadTestbed::scopes() const {
  Scopes shared;
  for (const Case& c : cases_) {
    const auto is_rival = [&](const Case& other) { return !is_gpu(other) && other.scope == c.scope; };
    if (is_gpu(c) && std::ranges::any_of(cases_, is_rival) && (reference_ == nullptr || reference_->covers(c.scope)))
      add_once(shared, c.scope);
  }
  return shared;
}

Scopes WorkloadTestbed::unswept_scopes() const {
  Scopes unswept;
  for (const Case& c : cases_) {
    if (is_gpu(c) && reference_ != nullptr && !reference_->covers(c.scope)) add_once(unswept, c.scope);
  }
  std::ranges::sort(unswept);
  return unswept;
}

bool WorkloadTestbed::has_plain_input() const {
  const Case& c = cases_.front();
  if (user_input().empty() || !c.workload->has_plain_input(c, context_)) return false;
  // A byte order mark or a declaration can still name another encoding, and so another size.
  return !whole_ || std::abs(*whole_ / size_on_disk(user_input()) - 1) < 0.1;
}

bool WorkloadTestbed::reads_otherwise() const {
  return !user_input().empty() && description().find_axis(reads_axis_name) != nullptr && !has_plain_input();
}

std::optional<ReadingTimes> WorkloadTestbed::reading_times(Backend side) const {
  constexpr Setup command{Scope::command};
  if (!reading_ || reading_->is_disturbed(command)) return std::nullopt;
  const auto fastest = [&](bool as_given) {
    Trial part = *reading_;
    std::erase_if(part.timings, [&](const Timing& timing) { return timing.reads_as_given != as_given; });
    const Timing* best = side == Backend::cuda ? part.fastest(command, side) : part.fastest_cpu(command);
    return best == nullptr ? std::nullopt : std::optional(best->seconds);
  };
  const std::optional<MedianEstimate> given = fastest(true);
  const std::optional<MedianEstimate> plain = fastest(false);
  return given && plain ? std::optional<ReadingTimes>({*given, *plain}) : std::nullopt;
}

void WorkloadTestbed::estimate_gpu(Trial& trial) const {
  if (reference_ == nullptr) return;
  std::erase_if(trial.timings, [](const Timing& timing) { return timing.backend == Backend::cuda; });
  reference_->estimate(cases_.front(), trial);
}

double WorkloadTestbed::device_bytes(Setup setup, double size) const {
  const auto c =
      std::ranges::find_if(cases_, [&](const Case& each) { return is_gpu(each) && Setup::of(each) == setup; });
  return c->workload->estimate(sized(*c, size), context_).device_bytes;
}

Case WorkloadTestbed::sized(Case c, double size) const {
  const bool takes_a_head = c.values.contains(head_axis_name);
  if (is_generated(c) || (c.values.contains(size_axis_.name) && !takes_a_head)) {
    c.values[size_axis_.name] = size;
  } else if (takes_a_head && (!whole_ || size < *whole_)) {
    c.values[head_axis_name] = size;
  } else if (whole_) {
    c.dataset.repeats = static_cast<std::size_t>(std::max(1.0, std::round(size / *whole_)));
  }
  return c;
}

std::vector<Case> WorkloadTestbed::cases_at(double size, const Scopes& scopes) const {
  if (size > largest_size()) return {};
  std::vector<Case> cases;
  for (const Case& c : cases_) {
    const bool is_dropped = is_gpu(c) ? reference_ != nullptr : c.backend() == Backend::seq && size > sequential_limit_;
    if (is_dropped || !contains(scopes, c.scope)) continue;
    cases.push_back(sized(c, size));
  }
  return cases;
}

Trial WorkloadTestbed::run(const std::vector<Case>& cases, bool trains, double budget) {
  constexpr double no_timeout = 1e6;  // the deadline interrupts first
  // A training run is too long to repeat within the budget, even if it is disturbed.
  const std::size_t tries = trains ? 1 : 3;
  const Policy policy{.min_repetitions = tries,
                      .max_repetitions = 30,
                      .budget = budget,
                      .precision = 0.02,
                      .training_budget = no_timeout,
                      .attempts = tries,
                      .phases = false};
  Trial trial{.is_repeated = cases.front().dataset.repeats > 1};
  const auto finish = [&](const Case& c, const Result& result) {
    if (result.status != Status::ok)
      failures_.push_back(fmt::format("{}: {}: {}", c.id(), name_of(result.status), result.note));
    if (result.samples.empty()) {
      obstacle_ = result.note;
      if (trial.timings.empty()) trial.size = std::max(trial.size, result.work.input_size);
      return;
    }
    std::vector<double> seconds = result.seconds();
    for (double& each : seconds) each /= result.work.input_share;
    trial.size = size_of(c, result.work, size_axis_);
    trial.timings.push_back({c.id(), c.backend(), Setup::of(c), estimate_median(seconds), result.work, c.threads(),
                             result.disturbed, host_bytes_of(c, result.work, context_), c.reads_as_given()});
  };
  for (const std::vector<Case>& batch : admission_.batches(cases)) {
    run_group(batch, context_, [&](const Case&) { return policy; }, no_timeout,
              {.loaded = [](const std::string&) { mute_notes_of_children(); },
               .turn = [&](const Case& c) { status_.update("Measuring " + c.id()); },
               .finished = finish});
  }
  return trial;
}

void WorkloadTestbed::time_reading(const Trial& latest, bool trains) {
  // The difference of these times is multiplied by the job's size, so they get more repetitions than others.
  const double budget = std::min(1.5, (deadline_ - now()) / 20);
  // Training is timed only once in any case, so a trial of the whole input already has its times on plain text.
  const bool has_plain_times = trains && latest.size == whole_;
  std::vector<Case> cases;
  for (Case c : cases_at(whole_.value(), {Scope::command})) {
    if (!c.values.contains(reads_axis_name) || !admission_.obstacle(c).empty()) continue;
    if (!has_plain_times) cases.push_back(c);
    c.values[reads_axis_name] = "given";
    cases.push_back(c);
  }
  reading_.emplace();
  if (cases.empty()) return;
  interrupt_at(latest_end({Scope::command}, now(), deadline_));
  try {
    reading_ = run(cases, trains, budget);
    if (has_plain_times) std::ranges::copy(latest.timings, std::back_inserter(reading_->timings));
  } catch (const Interrupted& interrupt) {
    if (interrupt.signal != SIGALRM) throw;
  }
}

std::optional<Trial> WorkloadTestbed::measure(double size, const Scopes& scopes) {
  std::vector<Case> cases = cases_at(size, scopes);
  if (cases.empty() || !failures_.empty() || (whole_gave_no_time_ && size >= whole_)) return std::nullopt;
  // Without one of its CPU cases, a setup would flatter the GPU.
  for (const Case& c : cases) {
    const std::string reason = admission_.obstacle(c);
    if (reason.empty() || c.variant->kind == Variant::Kind::peer) continue;
    obstacle_ = reason;
    if (c.backend() != Backend::cuda) return std::nullopt;
  }
  std::erase_if(cases, [&](const Case& c) { return !admission_.obstacle(c).empty(); });
  if (cases.empty()) return std::nullopt;

  const Case& input = cases.front();
  const bool is_head = input.values.contains(head_axis_name) && input.number(head_axis_name) > 0;
  const bool trains =
      input.scope == Scope::command ? description().tool_trains : input.workload->estimate(input, context_).trains;
  interrupt_at(latest_end(scopes, now(), deadline_));
  Trial trial;
  try {
    trial = run(cases, trains);
  } catch (const Interrupted& interrupt) {
    if (interrupt.signal != SIGALRM) throw;
    return std::nullopt;
  } catch (const InputError& error) {
    // Some inputs cannot be repeated, and a head can be too short to use.
    if (input.dataset.repeats > 1) return std::nullopt;
    // What three sizes are refused for in the same words, such as a wrong column, is no matter of size.
    if (!is_head || size > least_readable_ || std::ranges::count(refusals_, std::string(error.what())) >= 2) throw;
    refusals_.emplace_back(error.what());
    obstacle_ = error.what();
    return Trial{};
  }
  least_readable_ = std::min(least_readable_, size);
  if (trial.timings.empty() && is_head && trial.size > 0 && trial.size < size) {
    whole_ = trial.size;
    whole_gave_no_time_ = true;
    obstacle_ = fmt::format("with the whole input, {}: {}", format_size(size_axis_, trial.size), obstacle_);
    if (const Names& defaults = input.workload->description().advice_settings; !defaults.empty())
      obstacle_ += fmt::format(". Unless --set changes them, advise uses {}", fmt::join(defaults, ", "));
    return std::nullopt;
  }
  if (trial.timings.empty() && is_head) {
    obstacle_ = fmt::format("with at most the first {}: {}. To try more of the input, raise --budget",
                            format_size(size_axis_, size), obstacle_);
  }
  if (trial.timings.empty())
    return is_head || input.values.contains(size_axis_.name) ? std::optional(trial) : std::nullopt;
  if (!trial.is_repeated && !input.values.contains(size_axis_.name) && (!is_head || trial.size < size))
    whole_ = trial.size;

  // A training run is timed once, and others four times with their checks.
  const double long_wait = trains ? 1 : 0.2;
  const Timing* one = trial.fastest({scopes.front()}, Backend::seq);
  const Timing* all = trial.fastest({scopes.front()}, Backend::omp);
  if (one != nullptr && all != nullptr && one->seconds.median > std::max(long_wait, 1.2 * all->seconds.median))
    sequential_limit_ = std::min(sequential_limit_, size);
  if (whole_ && !reading_ && contains(scopes, Scope::command) && reads_otherwise()) {
    const double start = now();
    time_reading(trial, trains);
    trial.aside_seconds = now() - start;
  }
  estimate_gpu(trial);
  return trial;
}

}  // namespace breakeven

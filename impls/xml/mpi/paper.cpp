// The paper's cluster. The master's readers put tasks into a pool, and its main thread hands each to an idle worker.
#include "impls/xml/mpi/paper.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <map>

#include "harness/mpi/message.hpp"
#include "harness/runtime/system.hpp"
#include "impls/xml/core/paper/tags.hpp"
#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

/// What the master asks of a worker.
enum class Instruction : char { parse, send_results, forget, stop };

/// What a worker tells the master when it has parsed a task. The results stay with the worker.
struct TaskReport {
  std::size_t task;
  std::size_t attributes;
  bool is_well_formed;
  double seconds;
};

void record(const PhaseLabel& label, double seconds) {
  if (PhaseRecorder* recorder = PhaseRecorder::active()) recorder->add_host_time(label, seconds);
}

class TaskPool {
 public:
  std::size_t put(Task task) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(task));
    changed_.notify_one();
    return made_++;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_one();
  }

  /// Waits for the task with the next number. Returns nothing once the pool is closed and empty.
  std::optional<Task> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return std::nullopt;
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    return task;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> waiting_;
  std::size_t made_ = 0;
  bool is_closed_ = false;
};

class Master final : public Scanner {
 public:
  Master(const World& world, const Options& options) : world_(world), options_(options), check_(options) {}

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    if (!check_.accepts(piece, rules, outline)) return false;
    tell_workers(Instruction::forget);
    const double start = now_seconds();
    first_element_ = tree.elements.size();
    Outline extended = outline;
    TaskPool pool;
    auto extracted = std::async(std::launch::async, [&] {
      const std::unique_ptr<TaskPool, void (*)(TaskPool*)> closer(&pool, [](TaskPool* open) { open->close(); });
      auto tasks =
          extract_structure(piece, options_, extended, tree, [&](Task task) { return pool.put(std::move(task)); });
      record(phases::master_ends, now_seconds() - start);
      return tasks;
    });
    const Dispatch dispatch = hand_out(pool, start);
    const auto tasks = extracted.get();
    if (!tasks) return false;
    record(phases::workers_end, dispatch.end);
    record(phases::worker_is_busy, dispatch.busy / (world_.size() - 1));

    tasks_.clear();
    for (const std::size_t task : *tasks) {
      if (!dispatch.reports[task].is_well_formed) return false;
      extended.attributes += dispatch.reports[task].attributes;
      tasks_.emplace_back(task, dispatch.workers[task]);
    }
    outline = std::move(extended);
    if (gathers) gather(tree);
    return true;
  }

  /// Completes the elements of the last piece.
  void gather(Tree& tree) const {
    Element* element = tree.elements.data() + first_element_;
    Details details;
    for (const auto& [task, worker] : tasks_) {
      world_.send(worker, pack(Instruction::send_results, task));
      unpack(world_.receive(worker).second, details.tags, details.attributes);
      element = add_details(details, element, tree);
    }
  }

  void tell_workers(Instruction instruction) const {
    for (int worker = 1; worker < world_.size(); ++worker) world_.send(worker, pack(instruction));
  }

  /// Whether each scan fetches the workers' results at once.
  bool gathers = false;

 private:
  /// For each task, its worker and its report. `end` is when the last report came, and `busy` sums their seconds.
  struct Dispatch {
    std::vector<int> workers;
    std::vector<TaskReport> reports;
    double end = 0;
    double busy = 0;
  };

  Dispatch hand_out(TaskPool& pool, double start) const {
    Dispatch dispatch;
    std::deque<int> idle;
    for (int worker = 1; worker < world_.size(); ++worker) idle.push_back(worker);
    const auto await_report = [&] {
      const auto [worker, message] = world_.receive(World::anyone);
      TaskReport report{};
      unpack(message, report);
      dispatch.reports[report.task] = report;
      dispatch.busy += report.seconds;
      dispatch.end = now_seconds() - start;
      idle.push_back(worker);
    };
    while (const auto task = pool.take()) {
      if (idle.empty()) await_report();
      const Phase phase(phases::tasks, dispatch.workers.size());
      world_.send(idle.front(), pack(Instruction::parse, dispatch.workers.size(), *task));
      dispatch.workers.push_back(idle.front());
      dispatch.reports.emplace_back();
      idle.pop_front();
    }
    while (std::ssize(idle) < world_.size() - 1) await_report();
    return dispatch;
  }

  const World& world_;
  Options options_;
  FullCheck check_;

  std::size_t first_element_ = 0;
  /// The last piece's tasks in order, each with its worker.
  std::vector<std::pair<std::size_t, int>> tasks_;
};

class MasterRank final : public Cluster {
 public:
  MasterRank(const World& world, const Options& options)
      : master_(new Master(world, options)), parser_(std::unique_ptr<Scanner>(master_), options.checks) {
    if (options.piece_bytes > 0) master_->piece_bytes = options.piece_bytes;
  }

  Summary parse(const Source& source, bool keeps) override {
    master_->gathers = false;

    if (keeps && source.mapped.size() != source.size)
      throw std::logic_error("the master keeps only a mapped file's tree");
    return stop_workers_after([&] {
      tree_ = keeps ? &parser_.parse(source.mapped) : nullptr;
      return keeps ? tree_->summary : parser_.stream(source, {});
    });
  }

  Tree gather() override {
    master_->gather(*tree_);
    master_->tell_workers(Instruction::stop);
    return std::move(*tree_);
  }

  void poison() override {
    if (tree_ != nullptr) xml::poison(*tree_);
  }

  Summary visit(const Source& source, const Visit& visit) override {
    master_->gathers = true;
    return stop_workers_after([&] { return parser_.stream(source, visit); });
  }

 private:
  Summary stop_workers_after(const std::function<Summary()>& parse) const {
    try {
      const Summary summary = parse();
      master_->tell_workers(Instruction::stop);
      return summary;
    } catch (const SyntaxError&) {
      master_->tell_workers(Instruction::stop);
      throw;
    }
  }

  Master* master_;
  Parser parser_;
  Tree* tree_ = nullptr;
};

class WorkerRank final : public Cluster {
 public:
  WorkerRank(const World& world, const Options& options) : world_(world), tag_parser_(make_tag_parser(options)) {}

  Summary parse(const Source& source, bool /*keeps*/) override {
    serve(source);
    return {};
  }
  Tree gather() override {
    serve({});
    return {};
  }
  void poison() override { results_.clear(); }
  Summary visit(const Source& source, const Visit& /*visit*/) override {
    serve(source);
    return {};
  }

 private:
  /// Follows the master's instructions until it says stop.
  void serve(const Source& source) {
    for (;;) {
      Instruction instruction = Instruction::stop;
      std::size_t number = 0;
      Task task;
      unpack(world_.receive(0).second, instruction, number, task);
      switch (instruction) {
        case Instruction::parse: world_.send(0, pack(work_on(source, number, task))); break;
        case Instruction::send_results:
          world_.send(0, pack(results_.at(number).tags, results_.at(number).attributes));
          break;
        case Instruction::forget: results_.clear(); break;
        case Instruction::stop: return;
      }
    }
  }

  TaskReport work_on(const Source& source, std::size_t number, const Task& task) {
    const double start = now_seconds();
    const Details& details = results_[number] = tag_parser_->parse(read_tags(source, number, task), task, number);
    return {number, details.attributes.size(), details.is_well_formed(), now_seconds() - start};
  }

  /// Reads the text of a task's tags. It skips long gaps between them, whose bytes in the piece mean nothing.
  Piece read_tags(const Source& source, std::size_t number, const Task& task) {
    constexpr std::uint64_t longest_gap = 16 << 10;
    const Phase phase(phases::read, number);
    const std::uint64_t offset = task.front().offset;
    text_.resize(task.back().offset + task.back().size - offset);
    for (auto tag = task.begin(); tag != task.end();) {
      const std::uint64_t first = tag->offset;
      std::uint64_t end = first;
      for (; tag != task.end() && tag->offset - end <= longest_gap; ++tag) end = tag->offset + tag->size;
      source.read(first, {&text_[first - offset], end - first});
    }
    return {{text_.data(), text_.size()}, offset};
  }

  const World& world_;
  std::unique_ptr<TagParser> tag_parser_;
  HostArray<char> text_;
  std::map<std::size_t, Details> results_;
};

}  // namespace

std::unique_ptr<Cluster> make_paper_cluster(const World& world, const Options& options) {
  if (world.size() < 2) throw InputError("the paper's cluster needs a master and a worker: start two ranks or more");
  if (world.rank() == 0) return std::make_unique<MasterRank>(world, options);
  return std::make_unique<WorkerRank>(world, options);
}

}  // namespace breakeven::xml

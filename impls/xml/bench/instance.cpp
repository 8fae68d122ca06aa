#include "impls/xml/bench/instance.hpp"

#include "datasets/io/single_text.hpp"
#include "harness/measure/plugin/instance.hpp"
#include "harness/os/files.hpp"
#include "impls/xml/core/text_input.hpp"

namespace breakeven::xml {
namespace {

class OwnEngine final : public Engine {
 public:
  explicit OwnEngine(const Options& options) : options_(options), parser_(options) {}

  Tree& parse(std::string_view text) override { return parser_.parse(text); }

  /// The paper's readers share out the whole file.
  Tree& parse_file(const std::filesystem::path& path) override {
    return options_.method == Method::paper
               ? Engine::parse_file(path)
               : parser_.parse(file_source(datasets::open_regular_file(path), options_.thread_count()));
  }

 private:
  Options options_;
  Parser parser_;
};

class HostInstance final : public JobInstance<Job> {
 public:
  HostInstance(const Case& c, const Job& job)
      : JobInstance(job), file_(job.folder / document_file), engine_(make_engine(c)) {}

  void poison() override {
    if (tree_ != nullptr) xml::poison(*tree_);
  }
  void reset() override { engine_->prepare(job_.text); }
  void step() override { tree_ = job_.folder.empty() ? &engine_->parse(job_.text) : &engine_->parse_file(file_); }
  Check check() override { return judge(*tree_, *job_.reference); }

 private:
  std::filesystem::path file_;
  std::unique_ptr<Engine> engine_;
  Tree* tree_ = nullptr;
};

}  // namespace

Tree& Engine::parse_file(const std::filesystem::path& path) {
  const MappedFile file(path);
  return parse({file.as<char>().data(), file.bytes().size()});
}

Options options_of(const Case& c) {
  Options options{.backend = c.backend(),
                  .threads = c.threads(),
                  .chunk_bytes = c.count("chunk"),
                  .piece_bytes = c.count("piece"),
                  .checks = c.word("check") == "on"};
  if (c.variant->kind != Variant::Kind::paper) return options;
  options.method = Method::paper;
  options.task_tags = c.count("task");
  if (c.count("readers") > 0) options.threads = static_cast<int>(c.count("readers"));
  if (c.count("gpu_threads") > 0) options.gpu_threads = c.count("gpu_threads");
  return options;
}

std::unique_ptr<Engine> make_engine(const Case& c) {
  if (c.variant->name == "expat") return make_expat_engine();
  if (c.variant->name == "pugixml") return make_pugixml_engine();
  return std::make_unique<OwnEngine>(options_of(c));
}

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job) {
  return std::make_unique<HostInstance>(c, job);
}

}  // namespace breakeven::xml

#include "impls/xml/bench/workload.hpp"

#include <cmath>

#include "datasets/flags.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/measure/plugin/input.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/xml/bench/command.hpp"
#include "impls/xml/bench/data.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/core/reference.hpp"

namespace breakeven::xml {
namespace {

namespace fs = std::filesystem;

std::string_view view_of(const HostBuffer& text) { return {text.as<const char>().data(), text.size()}; }

class DocumentInput final : public JobInput<Job> {
 public:
  DocumentInput(HostBuffer text, const Context& context)
      : JobInput(context),
        text_(std::move(text)),
        reference_(std::move(Parser(make_reference_scanner(), false).parse(view_of(text_)))) {}

  std::string checksum() const override { return parallel_checksum(text_.bytes()); }

  CommandLine command_line(const Case& c, const fs::path& folder, const fs::path& output) override {
    return command_line_of(c, {.work = write_files(c, folder)}, context(), output);
  }

  Check check_command(const Case& c, const fs::path& output) override {
    if (c.word("print") == "summary") return check_summary(reference_.summary, output);
    if (!records_) records_.emplace(view_of(text_));
    return records_->judge(output, copies_of(c));
  }

 private:
  Job job_for(const Case& c) override { return {.text = view_of(text_), .reference = &reference_, .work = work_of(c)}; }

  void place(const Case& c, Job& job) override { job.text = view_of(placed_input(c, text_)); }

  void write_input(const Case& /*c*/, const Job& /*job*/, const fs::path& folder) const override {
    if (!fs::exists(folder / document_file)) write_file(folder / document_file, text_.bytes());
  }

  Check check_output(const Case& /*c*/, const datasets::MappedTensors& output) override {
    return judge(read_tree(output), reference_);
  }

  Work work_of(const Case& c) const {
    const auto input = static_cast<double>(text_.size());
    const auto output = static_cast<double>(reference_.elements.bytes() + reference_.attributes.bytes());
    // The paper's GPU gets only the tags, so what binds it is the host's reading.
    const bool is_papers = c.variant->kind == Variant::Kind::paper;
    return {
        .bytes = text_.size(),
        .items = reference_.elements.size(),
        .traffic = is_papers ? Traffic{.host_read = input, .host_write = output} : one_pass_traffic(c, input, output),
        .counters = {{"attributes", static_cast<double>(reference_.attributes.size())}}};
  }

  HostBuffer text_;
  Tree reference_;
  std::optional<PageRecords> records_;
};

/// Estimates the rate in bytes a second, to within a factor of a few.
double typical_rate(const Case& c, double density) {
  const double one_thread = 1 / (1e-10 + 3e-10 * density);
  if (c.variant->kind == Variant::Kind::peer)
    return one_thread / (c.variant->name == "pugixml" ? 3 : c.variant->name == "expat" ? 15 : 50);
  if (c.variant->kind == Variant::Kind::paper) return one_thread / 6 * std::sqrt(c.threads());
  return c.backend() == Backend::cuda ? 2e10 : one_thread * std::sqrt(c.threads());
}

class XmlWorkload final : public Workload {
 public:
  XmlWorkload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& context) const override {
    const auto [text, density] = forecast(c, context);
    const double tree = text * density;
    const double own = c.variant->name == "pugixml"                                  ? text + 4 * tree
                       : c.variant->kind == Variant::Kind::paper || c.runs_outside() ? 2 * tree
                                                                                     : 0;
    Estimate estimate{.input_bytes = text * (c.is_pageable() ? 3 : 2) + tree,
                      .host_bytes = tree + own + 1e8,
                      .load_seconds = 0.1 + text / 1e8 / std::pow(usable_threads(), 0.8) + tree / 5e8,
                      .repetition_seconds = text / typical_rate(c, density) + (c.runs_outside() ? 0.3 : 0)};
    if (c.backend() == Backend::cuda)
      estimate.device_bytes = 8e8 + (c.scope == Scope::resident ? 2.2 * text + 2.2 * tree : 0);
    return estimate;
  }

  std::string obstacle(const Case& c) const override {
    if (copies_of(c) > 1 && c.word("print") != "records") return "only records are taken from several documents";
    return c.variant->name == "lxml" && c.word("print") != "records" ? "this peer prints records" : "";
  }

  bool has_plain_input(const Case& c, const Context& context) const override {
    return datasets::InputFlags(datasets::InputFlags::Kind::text, c).reads_plain_text(context.user_input);
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<DocumentInput>(load_document(c, context), context);
  }

  void run_cold(const Case& c, const fs::path& folder, const fs::path& output,
                const std::function<void()>& stop_clock) const override {
    const auto engine = make_engine(c);
    const Tree& tree = engine->parse_file(folder / document_file);
    stop_clock();
    write_tree(tree, output);
  }

  void run_rank(const OutsideRequest& request) const override { run_ranks(request); }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<XmlWorkload>(); }

}  // namespace breakeven::xml

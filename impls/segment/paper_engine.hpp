#pragma once

#include <memory>
#include <vector>

#include "impls/segment/segment.hpp"

namespace breakeven::segment {

class PaperStages;

/// A word, and how often it occurs in one text.
struct TermCount {
  std::string_view word;
  std::uint32_t count;
};

/// For each text, its distinct words in no fixed order.
using TextCounts = std::vector<std::vector<TermCount>>;

/// The engine of the paper's method, which can also count each text by itself.
///
///     segment::PaperEngine engine(segment::Dictionary({"研究"}), {});
///     const std::vector<std::uint64_t> ends{13, 19};
///     const auto& counts = engine.count_each({"研究研究\n研究", ends});  // 研究 twice, and then once
class PaperEngine final : public Engine {
 public:
  /// Compiles the dictionary. It ignores `options.method`. Throws an InputError for cuda in a build without CUDA, and
  /// if the dictionary or a setting is beyond the method's limits.
  PaperEngine(const Dictionary& dictionary, const Options& options);
  ~PaperEngine() override;

  Boundaries& segment(Texts texts) override;
  Tally& count(Texts texts) override;
  std::uint64_t host_fallback_bytes() const override;

  /// Returns the counts of each text, or throws as count() does. The words are views of the engine's memory and of the
  /// texts, so the result is valid until the engine's next call, and only while the texts live.
  TextCounts& count_each(Texts texts);

  /// For the benchmark, which times the stages apart. Their class is not installed.
  PaperStages& stages() { return *stages_; }

 private:
  std::unique_ptr<PaperStages> stages_;
};

}  // namespace breakeven::segment

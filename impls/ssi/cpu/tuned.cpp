// A batch of triples is scored against one model. Each of its documents is embedded once and updated once, however
// many of the triples have it. No two threads write the same row, so the model does not depend on their number.
#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/backends.hpp"
#include "impls/ssi/core/bands.hpp"
#include "impls/ssi/core/gradient.hpp"
#include "impls/ssi/core/phases.hpp"
#include "impls/ssi/core/simd.hpp"

namespace breakeven::ssi {
namespace {

constexpr std::uint32_t absent = UINT32_MAX;
constexpr std::size_t triples_a_task = 64;

class TunedTrainer final : public Trainer {
 public:
  TunedTrainer(const Documents& documents, std::span<const Link> links, const Options& options)
      : Trainer(documents, links, options), bands_(options.threads), place_of_(documents.documents(), absent) {}

  std::vector<float> leads(const HeldOutTriples& triples) override {
    const Phase phase(phases::judge, batch_);
    upload();
    const std::span<const std::uint32_t> involved = triples.involved();
    judged_.resize(involved.size() * model_.stride());
    bands_.embed(model_, documents_, involved, judged_.data());
    judged_place_of_.assign(documents_.documents(), absent);
    for (std::uint32_t place = 0; place < involved.size(); ++place) judged_place_of_[involved[place]] = place;
    return triples.leads_of(judged_.data(), model_.stride());
  }

 private:
  void copy_to_device() override { judged_place_of_.clear(); }

  void run(const Documents& documents, std::uint64_t first, std::size_t count) override {
    for (std::size_t done = 0; done < count; done += options_.relaxation) {
      const std::size_t drawn = std::min(options_.relaxation, count - done);
      ++batch_;
      draw(first + done, drawn);
      forward(documents);
      compare();
      backward(documents, drawn);
    }
  }

  /// Draws a batch, lists its documents in `chosen_`, and makes its triples name them by their places there.
  void draw(std::uint64_t first, std::size_t count) {
    triples_.resize(count);
    for (std::size_t i = 0; i < count; ++i) triples_[i] = sampler_(first + i);
    chosen_.clear();
    for (Triple& triple : triples_) {
      for (std::uint32_t* document : {&triple.query, &triple.relevant, &triple.other}) {
        std::uint32_t& place = place_of_[*document];
        if (place == absent) {
          place = static_cast<std::uint32_t>(chosen_.size());
          chosen_.push_back(*document);
        }
        *document = place;
      }
    }
    for (const std::uint32_t document : chosen_) place_of_[document] = absent;
  }

  void forward(const Documents& documents) {
    const Phase phase(phases::forward, batch_);
    semantic_.resize(chosen_.size() * model_.stride());
    const auto judged = [&](std::uint32_t document) {
      const std::uint32_t place = judged_place_of_[document];
      return place == absent ? nullptr : &judged_[place * model_.stride()];
    };
    const bool reuses = !judged_place_of_.empty() && &documents == &documents_;
    bands_.embed(model_, documents, chosen_, semantic_.data(), reuses ? judged : Bands::KnownVector());
    judged_place_of_.clear();
    for (const std::uint32_t document : chosen_) progress_.rows += vector_of(documents, document).size;
  }

  /// Keeps only the triples that fall short of the margin.
  void compare() {
    const Phase phase(phases::compare, batch_);
    const std::size_t stride = model_.stride();
    const auto score = [&](std::size_t first, std::size_t count) {
      for (Triple& triple : std::span(triples_).subspan(first, count)) {
        const float lead = dot(semantic(triple.query), semantic(triple.relevant), stride) -
                           dot(semantic(triple.query), semantic(triple.other), stride);
        if (lead >= options_.margin) triple.query = absent;
      }
    };
    parallel_for(triples_.size(), triples_a_task, score, options_.threads);
    std::erase_if(triples_, [](Triple triple) { return triple.query == absent; });
  }

  void backward(const Documents& documents, std::size_t drawn) {
    const Phase phase(phases::backward, batch_);
    const std::size_t stride = model_.stride();
    progress_.updates += triples_.size();
    gradients_.resize(semantic_.size());
    is_moved_.assign(chosen_.size(), 0);
    const auto sum_gradients = [&](std::size_t first, std::size_t count) {
      const auto add = [&](std::uint32_t to, float factor, std::uint32_t from) {
        if (to - first >= count) return;
        float* gradient = &gradients_[to * stride];
        if (std::exchange(is_moved_[to], 1) == 0) std::fill_n(gradient, stride, 0);
        add_scaled(gradient, semantic(from), factor, stride);
      };
      for (const Triple triple : triples_) {
        add(triple.query, rate_, triple.relevant);
        add(triple.query, -rate_, triple.other);
        add(triple.relevant, rate_, triple.query);
        add(triple.other, -rate_, triple.query);
      }
    };
    parallel_for(chosen_.size(), divide_up(chosen_.size(), options_.threads), sum_gradients, options_.threads);

    moved_.clear();
    for (std::uint32_t place = 0; place < chosen_.size(); ++place) {
      if (is_moved_[place] == 0) continue;
      moved_.push_back(place);
      progress_.rows += vector_of(documents, chosen_[place]).size;
      if (options_.bias) add_scaled(model_.bias(), &gradients_[place * stride], bias_share(drawn), stride);
    }
    bands_.update(model_, moved_, gradients_.data());
  }

  const float* semantic(std::uint32_t place) const { return &semantic_[place * model_.stride()]; }

  Bands bands_;
  std::uint64_t batch_ = 0;
  std::vector<std::uint32_t> chosen_;    ///< the batch's documents, each once
  std::vector<std::uint32_t> place_of_;  ///< each document's place in chosen_, while a batch is drawn
  std::vector<Triple> triples_;          ///< these hold places in chosen_, not row numbers
  HostArray<float> semantic_;
  HostArray<float> gradients_;
  /// The vectors that leads() has made, and each document's place among them, until the model changes.
  HostArray<float> judged_;
  std::vector<std::uint32_t> judged_place_of_;
  std::vector<std::uint8_t> is_moved_;
  std::vector<std::uint32_t> moved_;
};

}  // namespace

std::unique_ptr<Trainer> make_cpu_tuned(const Documents& documents, std::span<const Link> links,
                                        const Options& options) {
  return std::make_unique<TunedTrainer>(documents, links, options);
}

}  // namespace breakeven::ssi

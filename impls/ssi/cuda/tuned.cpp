// The batches of cpu/tuned.cpp, with the corpus, the links and the model on the GPU. The host only enqueues.
#include <cmath>

#include "harness/runtime/device_array.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/backends.hpp"
#include "impls/ssi/core/gradient.hpp"
#include "impls/ssi/cuda/trainer.hpp"
#include "impls/ssi/cuda/tuned_dense.hpp"

namespace breakeven::ssi {
namespace {

using tuned::piece_entries;

/// Summing by word reads gradients, at three times the rate of atomic adds, but it goes through the whole corpus.
bool updates_by_word(const Documents& documents, const Options& options) {
  if (options.cuda.update != Update::automatic) return options.cuda.update == Update::by_word;
  return options.relaxation >= 1000 && documents.documents() <= 8 * options.relaxation;
}

/// A word is worth a dense column if a batch meets it in at least one of so many of the corpus's documents.
constexpr double documents_a_sparse_entry = 32;

/// Returns how many documents must have a word for that.
std::uint32_t least_documents_for_dense(const Documents& documents, const Options& options) {
  const auto count = static_cast<double>(documents.documents());
  const double drawn_share = -std::expm1(-3 * static_cast<double>(options.relaxation) / count);
  return static_cast<std::uint32_t>(std::min(std::ceil(count / drawn_share / documents_a_sparse_entry), count + 1));
}

/// Documents on the GPU. If asked, it keeps their common words as a dense block, and lists the others by word.
class DeviceCorpus {
 public:
  void upload(const Documents& host, cudaStream_t stream) {
    std::uint64_t* offsets = offsets_.assign(host.row_offsets.data(), host.row_offsets.size(), stream);
    sparse = documents = {static_cast<std::uint32_t>(host.documents()), offsets, offsets + 1,
                          words_.assign(host.columns.data(), host.entries(), stream),
                          weights_.assign(host.values.data(), host.entries(), stream)};
  }

  void list_by_word(std::uint32_t words, std::size_t entries, cudaStream_t stream) {
    const std::size_t most = entries / piece_entries + words;
    by_word = {pieces_.reserve(most), piece_count_.fill(1, 0, stream), most, listed_documents_.reserve(entries),
               listed_weights_.reserve(entries)};
    tuned::transpose(sparse, words, cursors_.fill(words + 1, 0, stream), by_word, stream);
  }

  tuned::SparseRows documents{};
  tuned::DenseBlock dense;
  /// The entries that the dense block leaves.
  tuned::SparseRows sparse{};
  tuned::Pieces by_word{};

 private:
  DeviceArray<std::uint64_t> offsets_;
  DeviceArray<std::uint32_t> words_;
  DeviceArray<float> weights_;
  DeviceArray<tuned::Piece> pieces_;
  DeviceArray<std::uint32_t> piece_count_;
  DeviceArray<std::uint32_t> listed_documents_;
  DeviceArray<float> listed_weights_;
  DeviceArray<std::uint64_t> cursors_;
};

/// Scores held-out triples with a model on the GPU.
class DeviceJudge {
 public:
  std::vector<float> leads(const HeldOutTriples& triples, const Documents& host, tuned::SparseRows documents,
                           DeviceModel model, cudaStream_t stream) {
    if (!std::ranges::equal(involved_, triples.involved())) cut_into_pieces(triples.involved(), host, stream);
    float* semantic = semantic_.reserve(involved_.size() * model.stride);
    std::vector<float> leads(HeldOutTriples::size);
    tuned::start_at_bias(semantic, involved_.size(), model, stream);
    tuned::multiply({.tally = unused_tally_.fill(1, 0, stream)},
                    {pieces_.data(), piece_count_.data(), count_, documents.indices, documents.weights},
                    {.in = model.rows, .out = semantic, .factor = 1}, model, stream);
    tuned::find_leads(triples_.assign(triples.by_places().data(), leads.size(), stream), leads.size(), semantic, model,
                      leads_.reserve(leads.size()), stream);
    copy_async(leads.data(), leads_.data(), leads.size() * sizeof(float), stream);
    synchronize(stream);
    return leads;
  }

 private:
  void cut_into_pieces(std::span<const std::uint32_t> involved, const Documents& host, cudaStream_t stream) {
    std::vector<tuned::Piece> pieces;
    for (std::uint32_t place = 0; place < involved.size(); ++place) {
      const auto size = static_cast<std::uint32_t>(vector_of(host, involved[place]).size);
      tuned::cut_row(host.row_offsets[involved[place]], size, tuned::piece_count(size),
                     [&](std::uint64_t first, std::uint32_t entries) {
                       pieces.push_back({first, entries, place});
                     });
    }
    count_ = static_cast<std::uint32_t>(pieces.size());
    pieces_.assign(pieces.data(), count_, stream);
    piece_count_.assign(&count_, 1, stream);
    synchronize(stream);
    involved_.assign(involved.begin(), involved.end());
  }

  /// The documents that the pieces are of.
  std::vector<std::uint32_t> involved_;
  std::uint32_t count_ = 0;
  DeviceArray<tuned::Piece> pieces_;
  DeviceArray<std::uint32_t> piece_count_;
  DeviceArray<Triple> triples_;
  DeviceArray<float> semantic_;
  DeviceArray<float> leads_;
  DeviceArray<tuned::Tally> unused_tally_;
};

class TunedTrainer final : public CudaTrainer {
 public:
  TunedTrainer(const Documents& documents, std::span<const Link> links, const Options& options)
      : CudaTrainer(documents, links, options),
        by_word_(updates_by_word(documents, options)),
        draws_(3 * options.relaxation),
        places_(by_word_ ? documents.documents() : draws_),
        most_pieces_(std::min(draws_ * divide_up(longest_row(documents), piece_entries),
                              draws_ + documents.entries() / piece_entries)),
        device_sampler_(sampler_) {
    pieces_.reserve(most_pieces_);
    if (options.cuda.half) halves_.reserve(std::max(model_.words(), places_) * model_.stride());
  }

  std::vector<float> leads(const HeldOutTriples& triples) override {
    upload();
    const DeviceScope scope(device_);
    const Phase phase(phases::judge, batch_.stamp);
    return judge_.leads(triples, documents_, whole_.documents, device_model(), stream_);
  }

 private:
  void copy_to_device() override {
    const DeviceScope scope(device_);
    device_phase(phases::to_device, stream_, 0, [this] {
      upload_corpus(documents_, whole_);
      if (options_.drop > 0) upload_corpus(thinned_.documents, thin_);
      device_sampler_.links = links_.assign(sampler_.links, sampler_.link_count, stream_);
    });
    piece_counts_.fill(2, 0, stream_);
    batch_ = {.places_are_documents = by_word_,
              .claims = claims_.fill(documents_.documents(), 0, stream_),
              .places = drawn_.reserve(draws_),
              .moved = moved_.fill(places_, 0, stream_),
              .semantic = semantic_.fill(places_ * model_.stride(), 0, stream_),
              .gradients = gradients_.fill(places_ * model_.stride(), 0, stream_),
              .tally = tally_.fill(1, 0, stream_)};
    CudaTrainer::copy_to_device();
  }

  void upload_corpus(const Documents& documents, DeviceCorpus& corpus) {
    corpus.upload(documents, stream_);
    if (!by_word_) return;
    const std::uint32_t words = device_model().words;
    if (options_.cuda.half) {
      corpus.sparse = corpus.dense.take_common_words(corpus.documents, documents.entries(), words,
                                                     least_documents_for_dense(documents, options_), stream_);
    }
    corpus.list_by_word(words, documents.entries(), stream_);
  }

  void copy_to_host() override {
    const DeviceScope scope(device_);
    CudaTrainer::copy_to_host();
    tuned::Tally tally{};
    copy_async(&tally, batch_.tally, sizeof tally, stream_);
    synchronize(stream_);
    progress_.updates = tally.updates;
    progress_.rows = tally.rows;
  }

  void run(const Documents& documents, std::uint64_t first, std::size_t count) override {
    const DeviceScope scope(device_);
    DeviceCorpus& corpus = &documents == &documents_ ? whole_ : thin_;
    const DeviceModel model = device_model();
    for (std::size_t done = 0; done < count; done += options_.relaxation) {
      batch_.triples = static_cast<std::uint32_t>(std::min(options_.relaxation, count - done));
      const std::uint32_t turn = ++batch_.stamp % 2;
      const tuned::Pieces pieces{pieces_.data(), piece_counts_.data() + turn, most_pieces_, corpus.sparse.indices,
                                 corpus.sparse.weights};
      device_phase(phases::forward, stream_, batch_.stamp, [&] {
        tuned::draw(batch_, device_sampler_, first + done, corpus.sparse, model, pieces,
                    piece_counts_.data() + (1 - turn), stream_);
        multiply(pieces, {.in = model.rows, .out = batch_.semantic, .factor = 1}, model.words);
        corpus.dense.embed(batch_, model, stream_);
      });
      device_phase(phases::compare, stream_, batch_.stamp, [&] {
        tuned::score(batch_, model, options_.margin, options_.bias ? rate_ * bias_share(batch_.triples) : 0, stream_);
      });
      device_phase(phases::backward, stream_, batch_.stamp, [&] {
        if (!by_word_) return tuned::scatter(batch_, pieces, model, rate_, stream_);
        multiply(corpus.by_word, {.in = batch_.gradients, .out = model.rows, .factor = rate_, .only_moved = true},
                 places_);
        corpus.dense.update(batch_, model, rate_, stream_);
      });
    }
  }

  /// Takes a product of floats, with so many dense rows.
  void multiply(const tuned::Pieces& pieces, tuned::Product product, std::size_t rows) {
    if (options_.cuda.half) {
      tuned::narrow(static_cast<const float*>(product.in), rows * model_.stride(), halves_.data(), stream_);
      product.in = halves_.data();
      product.in_is_half = true;
    }
    tuned::multiply(batch_, pieces, product, device_model(), stream_);
  }

  bool by_word_;
  std::size_t draws_;
  std::size_t places_;
  std::size_t most_pieces_;
  TripleSampler device_sampler_;
  tuned::Batch batch_{};
  DeviceCorpus whole_;
  DeviceCorpus thin_;
  DeviceJudge judge_;
  DeviceArray<Link> links_;
  DeviceArray<tuned::Piece> pieces_;
  DeviceArray<std::uint32_t> piece_counts_;  ///< this batch's and the next one's
  DeviceArray<std::uint64_t> claims_;
  DeviceArray<std::uint32_t> drawn_;
  DeviceArray<std::uint32_t> moved_;
  DeviceArray<float> semantic_;
  DeviceArray<float> gradients_;
  DeviceArray<std::uint16_t> halves_;
  DeviceArray<tuned::Tally> tally_;
};

}  // namespace

std::unique_ptr<Trainer> make_cuda_tuned(const Documents& documents, std::span<const Link> links,
                                         const Options& options) {
  return std::make_unique<TunedTrainer>(documents, links, options);
}

}  // namespace breakeven::ssi

// The paper's Figure 2: raw text is double-buffered, and a batch's tables travel to the host while the next batch is
// tokenized and stemmed.
#include <bit>
#include <cstring>

#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/paper_rows.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/cuda/paper_kernels.hpp"
#include "impls/tfidf/cuda/rules.hpp"

namespace breakeven::tfidf {
namespace {

using namespace paper;

constexpr unsigned papers_threads = 512;
constexpr unsigned papers_sub_tables = 16;
// The paper gives no number. A block for each thread is the fastest in the experiment tfidf/occurrence-table.
constexpr unsigned usual_occurrence_blocks = document_buckets;
constexpr std::size_t usual_terms = 1 << 19;
constexpr std::size_t largest_document = std::size_t{16} << 20;

std::string describe(Fault fault) {
  switch (fault) {
    case Fault::full_document_bucket:
      return "a bucket of its table is full; raise bucket_size, or use the tuned variant";
    case Fault::false_match: return "two different terms have one key and one identity; use the tuned variant";
    default: return "the occurrence table is full; expect more terms, or use the tuned variant";
  }
}

std::byte* at_least(HostBuffer& buffer, std::size_t bytes) {
  if (bytes > buffer.size()) buffer = pinned_buffer(bytes + bytes / 2, 1);
  return buffer.data();
}

class PaperEngine final : public Engine {
 public:
  explicit PaperEngine(const Options& options)
      : Engine(options),
        atomic_(options.method == Method::paper_atomic),
        batch_(batch_of(options)),
        rules_(options, work_.get()) {
    const int wanted = options.paper.document_threads;
    if (wanted > static_cast<int>(atomic_ ? 1024 : document_buckets)) {
      throw InputError("a document takes up to 1024 threads with atomics, and 256 without");
    }
    threads_ = atomic_ && wanted > 0 ? wanted : papers_threads;
    sub_tables_ = atomic_ ? 1 : wanted > 0 ? wanted : papers_sub_tables;
    const std::size_t terms = options.paper.expected_terms > 0 ? options.paper.expected_terms : usual_terms;
    // At a quarter full on average, one bucket in 10^10 overflows.
    const std::size_t buckets =
        std::bit_ceil(std::clamp<std::size_t>(terms * 4 / occurrence_bucket_size, document_buckets, 1 << 26));
    table_ = {occurrences_.reserve(buckets * occurrence_bucket_size), static_cast<std::uint32_t>(buckets), nullptr,
              64 * terms + 2 * largest_document};
    table_.text = term_text_.reserve(table_.text_bytes);
  }

  ~PaperEngine() override {
    const DeviceScope scope(device_);
    check_cuda_quietly(cudaDeviceSynchronize(), "finishing a batch");
  }

 private:
  /// What there are two of.
  struct Side {
    std::vector<Layout> layouts;
    HostBuffer staged;
    DeviceArray<std::byte> input;
    HostBuffer flushed_tables;
    Event uploaded{cudaEventDisableTiming};
    Event flushed{cudaEventDisableTiming};
  };

  /// The sizes of a batch's buffers are the places that one more document would have.
  Layout lay_out(Corpus batch, std::size_t first_document, std::vector<Layout>& layouts) const {
    layouts.clear();
    Layout next{};
    for (std::size_t d = 0; d < batch.documents; ++d) {
      if (batch[d].size() > largest_document)
        throw DocumentError(first_document + d, "the paper's kernels take up to 16 MiB");
      next.bytes = static_cast<std::uint32_t>(batch[d].size());
      // A bucket holds every occurrence of its terms, so it grows with the text that feeds it.
      const std::size_t usual_size = 16 + next.bytes / sub_tables_ / (atomic_ ? 24 : 8);
      next.bucket_size =
          static_cast<std::uint32_t>(options_.paper.bucket_size > 0 ? options_.paper.bucket_size : usual_size);
      layouts.push_back(next);
      next.raw += next.bytes;
      next.words += most_room(next.bytes) + 1;  // with a zero after the last word
      next.items += std::size_t{sub_tables_} * document_buckets * next.bucket_size;
      // Only 36 terms can come from a token of one byte; any other takes three, with its separator.
      next.entries += next.bytes / 3 + 36;
    }
    return next;
  }

  static std::size_t entries_offset(std::size_t documents) {
    return divide_up(sizeof(Status) + documents * sizeof(Header), 8) * 8;
  }

  void start() override {
    const DeviceScope scope(device_);
    for (const Stream* stream : {&upload_, &work_, &flush_}) synchronize(stream->get());
    occurrences_.fill(std::size_t{table_.buckets} * occurrence_bucket_size, 0, work_.get());
    status_.fill(1, 0, work_.get());
    rows_.clear();
    batches_ = 0;
  }

  void take(Corpus corpus) override {
    const DeviceScope scope(device_);
    for (std::size_t first = 0; first < corpus.documents; first += batch_) {
      take_batch(corpus.slice(first, std::min(batch_, corpus.documents - first)), documents_ + first);
    }
  }

  template <class Enqueue>
  void phase(const PhaseLabel& label, const Stream& stream, const Enqueue& enqueue) {
    device_phase(label, stream.get(), batches_, [&] { enqueue(stream.get()); });
    if (!options_.paper.overlap) synchronize(stream.get());
  }

  void take_batch(Corpus corpus, std::size_t first_document) {
    Side& side = sides_.at(batches_ % 2);
    Side& other = sides_.at((batches_ + 1) % 2);
    const Layout sizes = lay_out(corpus, first_document, side.layouts);
    const std::size_t layout_bytes = corpus.documents * sizeof(Layout);
    std::byte* staged = at_least(side.staged, layout_bytes + sizes.raw);
    std::memcpy(staged, side.layouts.data(), layout_bytes);
    std::copy_n(corpus.text + corpus.offsets[0], sizes.raw, reinterpret_cast<char*>(staged + layout_bytes));
    side.input.reserve(layout_bytes + sizes.raw);
    phase(phases::dma, upload_,
          [&](cudaStream_t stream) { side.input.assign(staged, layout_bytes + sizes.raw, stream); });
    side.uploaded.record(upload_.get());
    side.uploaded.hold_up(work_.get());

    if (sizes.words > words_.capacity() || corpus.documents > word_bytes_.capacity()) synchronize(work_.get());
    Batch batch{.documents = static_cast<std::uint32_t>(corpus.documents),
                .first_document = static_cast<std::uint32_t>(first_document),
                .layouts = reinterpret_cast<const Layout*>(side.input.data()),
                .raw = reinterpret_cast<const char*>(side.input.data() + layout_bytes),
                .words = words_.reserve(sizes.words),
                .word_bytes = word_bytes_.reserve(corpus.documents),
                .status = status_.data(),
                .key_bits = options_.paper.key_bits};
    phase(phases::tokenize, work_,
          [&](cudaStream_t stream) { launch_tokenize(batch, rules_.view(), threads_, stream); });
    phase(phases::strip_affixes, work_,
          [&](cudaStream_t stream) { launch_strip_affixes(batch, rules_.view(), threads_, stream); });

    if (batches_ > 0) other.flushed.wait();
    const std::size_t table_bytes = entries_offset(corpus.documents) + sizes.entries * sizeof(Entry);
    // Whole tables are flushed, since the host does not know how full they are.
    if (table_bytes > tables_.capacity()) {
      tables_.reserve(table_bytes + table_bytes / 2);
      tables_.fill(tables_.capacity(), 0, work_.get());
    }
    batch.headers = reinterpret_cast<Header*>(tables_.data() + sizeof(Status));
    batch.entries = reinterpret_cast<Entry*>(tables_.data() + entries_offset(corpus.documents));
    batch.items = items_.reserve(sizes.items);
    batch.bucket_fills = bucket_fills_.reserve(corpus.documents * sub_tables_ * document_buckets);
    phase(phases::document_hash, work_, [&](cudaStream_t stream) {
      atomic_ ? launch_hash_atomic(batch, threads_, stream) : launch_hash_nonatomic(batch, sub_tables_, stream);
    });
    const unsigned blocks = options_.paper.occurrence_blocks;
    phase(phases::occurrence_table, work_, [&](cudaStream_t stream) {
      launch_insert_occurrences(batch, table_, blocks > 0 ? blocks : usual_occurrence_blocks, stream);
    });
    copy_async(tables_.data(), status_.data(), sizeof(Status), work_.get());
    counted_.record(work_.get());
    counted_.hold_up(flush_.get());
    std::byte* flushed = at_least(side.flushed_tables, table_bytes);
    phase(phases::dma, flush_, [&](cudaStream_t stream) { copy_async(flushed, tables_.data(), table_bytes, stream); });
    side.flushed.record(flush_.get());

    if (batches_++ > 0) keep(other);
  }

  /// Takes the entries of a batch that has arrived.
  void keep(const Side& side) {
    const std::byte* tables = side.flushed_tables.data();
    const Status& status = *reinterpret_cast<const Status*>(tables);
    if (status.fault != 0) throw DocumentError(status.document, describe(static_cast<Fault>(status.fault)));
    term_bytes_ = status.term_bytes;
    const auto* headers = reinterpret_cast<const Header*>(tables + sizeof(Status));
    const auto* entries = reinterpret_cast<const Entry*>(tables + entries_offset(side.layouts.size()));
    for (std::size_t d = 0; d < side.layouts.size(); ++d) {
      const Entry* entry = entries + side.layouts[d].entries;
      for (PaperRows::Entry& kept : rows_[rows_.add(headers[d].size)]) {
        kept = {entry->term, entry->count};
        ++entry;
      }
    }
  }

  void complete() override {
    const DeviceScope scope(device_);
    term_bytes_ = 0;
    if (batches_ > 0) {
      sides_.at((batches_ + 1) % 2).flushed.wait();
      keep(sides_.at((batches_ + 1) % 2));
    }
    const std::size_t size = std::size_t{table_.buckets} * occurrence_bucket_size;
    std::byte* copy = at_least(table_copy_, size * sizeof(Occurrence) + term_bytes_);
    char* text = reinterpret_cast<char*>(copy + size * sizeof(Occurrence));
    phase(phases::dma, work_, [&](cudaStream_t stream) {
      copy_async(copy, table_.entries, size * sizeof(Occurrence), stream);
      copy_async(text, table_.text, term_bytes_, stream);
    });
    synchronize(work_.get());

    std::vector<std::string_view> terms(size);
    std::vector<std::uint32_t> frequencies(size);
    for (std::size_t i = 0; i < size; ++i) {
      const Occurrence& held = reinterpret_cast<const Occurrence*>(copy)[i];
      if ((frequencies[i] = held.frequency) > 0) terms[i] = text + held.text;
    }
    rows_.complete(terms, frequencies, {documents_, wants_counts()}, matrix_, 1);
  }

  int device_ = current_device();
  bool atomic_;
  std::size_t batch_;
  unsigned threads_ = 0;
  unsigned sub_tables_ = 0;
  Stream upload_{"upload"};
  Stream work_;
  Stream flush_{"flush"};
  Event counted_{cudaEventDisableTiming};
  DeviceRules rules_;
  std::array<Side, 2> sides_;
  std::size_t batches_ = 0;
  DeviceArray<char> words_;
  DeviceArray<std::uint32_t> word_bytes_;
  DeviceArray<Item> items_;
  DeviceArray<std::uint32_t> bucket_fills_;
  DeviceArray<std::byte> tables_;
  DeviceArray<Status> status_;
  DeviceArray<Occurrence> occurrences_;
  DeviceArray<char> term_text_;
  OccurrenceTable table_{};
  std::size_t term_bytes_ = 0;
  HostBuffer table_copy_;
  PaperRows rows_;
};

}  // namespace

std::unique_ptr<Engine> make_cuda_paper(const Options& options) { return std::make_unique<PaperEngine>(options); }

}  // namespace breakeven::tfidf

#include "harness/measure/device_poison.hpp"
#include "harness/runtime/device_array.hpp"
#include "impls/tfidf/bench/instance.hpp"

namespace breakeven::tfidf {
namespace {

class ResidentInstance final : public Instance {
 public:
  ResidentInstance(Job job, cudaStream_t stream) : job_(std::move(job)), stream_(stream) {
    const Corpus& host = job_.corpus;
    corpus_ = {text_.assign(host.text, host.bytes(), stream), offsets_.assign(host.offsets, host.documents + 1, stream),
               host.documents};
    synchronize(stream);
    engine_ = make_device_engine(job_.options);
  }

  void poison() override {
    poison_on_device(matrix_.row_offsets, matrix_.documents + 1, stream_);
    poison_on_device(matrix_.columns, matrix_.entries, stream_);
    poison_on_device(matrix_.values, matrix_.entries, stream_);
    poison_on_device(matrix_.term_offsets, matrix_.terms + 1, stream_);
    poison_on_device(matrix_.term_text, matrix_.term_bytes, stream_);
    poison_on_device(matrix_.frequencies, matrix_.terms, stream_);
    synchronize(stream_);
  }

  void step() override { matrix_ = engine_->vectorise_on_device(corpus_, stream_); }

  Check check() override {
    download(matrix_, copy_, stream_);
    return compare(copy_, *job_.expected, job_.repeats);
  }

  Work work() const override { return job_.work; }

 private:
  Job job_;
  cudaStream_t stream_;
  DeviceArray<char> text_;
  DeviceArray<std::uint64_t> offsets_;
  Corpus corpus_;
  std::unique_ptr<DeviceEngine> engine_;
  DeviceMatrix matrix_;
  Matrix copy_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(job, stream);
}

}  // namespace breakeven::tfidf

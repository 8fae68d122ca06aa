#include "harness/measure/plugin/instance.hpp"
#include "impls/tfidf/bench/instance.hpp"

namespace breakeven::tfidf {
namespace {

class ResidentInstance final : public ResidentJobInstance<Job> {
 public:
  ResidentInstance(const Job& job, StreamHandle stream)
      : ResidentJobInstance(job, stream),
        corpus_{device_.upload(job.corpus.text, job.corpus.bytes()),
                device_.upload(job.corpus.offsets, job.corpus.documents + 1), job.corpus.documents},
        engine_(make_device_engine(job.options)) {}

  void poison() override {
    device_.poison(matrix_.row_offsets, matrix_.documents + 1);
    device_.poison(matrix_.columns, matrix_.entries);
    device_.poison(matrix_.values, matrix_.entries);
    device_.poison(matrix_.term_offsets, matrix_.terms + 1);
    device_.poison(matrix_.term_text, matrix_.term_bytes);
    device_.poison(matrix_.frequencies, matrix_.terms);
  }

  void step() override { matrix_ = engine_->vectorise_on_device(corpus_, stream_); }

  Check check() override {
    download(matrix_, copy_, stream_);
    return compare(copy_, *job_.expected, job_.repeats);
  }

 private:
  Corpus corpus_;
  std::unique_ptr<DeviceEngine> engine_;
  DeviceMatrix matrix_;
  Matrix copy_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& /*c*/, const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(job, stream);
}

}  // namespace breakeven::tfidf

#pragma once

#include "harness/runtime/cuda/scopes.hpp"
#include "impls/ssi/core/phases.hpp"
#include "impls/ssi/cuda/model.hpp"
#include "impls/ssi/ssi.hpp"

namespace breakeven::ssi {

/// A trainer whose model stays on the GPU.
class CudaTrainer : public Trainer {
 protected:
  CudaTrainer(const Documents& documents, std::span<const Link> links, const Options& options)
      : Trainer(documents, links, options),
        stream_(options.cuda.stream != nullptr ? options.cuda.stream : own_stream_.get()),
        rows_(model_.memory().size()) {
    if (options.cuda.pinned) model_.pin();
  }

  void copy_to_device() override {
    const DeviceScope scope(device_);
    device_phase(phases::to_device, stream_, 0,
                 [this] { copy_async(rows_.data(), model_.row(0), model_.memory().size(), stream_); });
    synchronize(stream_);
  }

  void copy_to_host() override {
    const DeviceScope scope(device_);
    device_phase(phases::to_host, stream_, 0,
                 [this] { copy_async(model_.row(0), rows_.data(), model_.memory().size(), stream_); });
    synchronize(stream_);
  }

  DeviceModel device_model() const {
    return {rows_.data<float>(), static_cast<std::uint32_t>(model_.words()),
            static_cast<std::uint32_t>(model_.dimensions()), static_cast<std::uint32_t>(model_.stride())};
  }

  int device_ = current_device();
  Stream own_stream_;
  cudaStream_t stream_;

 private:
  DeviceBuffer rows_;
};

}  // namespace breakeven::ssi

#pragma once

#include "harness/runtime/pipeline.hpp"
#include "impls/recode/core/phases.hpp"
#include "impls/recode/cuda/kernels.hpp"
#include "impls/recode/recode.hpp"

namespace breakeven::recode {

inline const StagedPipeline::Labels pipeline_labels{phases::stage, phases::upload, phases::download, phases::unstage};

/// What both CUDA variants have: the map on the device, the report of faults, and the cutting of a column into chunks.
class CudaEngine : public DeviceEngine {
 public:
  CudaEngine();

  void set_map(Map map) final;
  void use_map_on_device(Map map) final;
  void enqueue(Source source, Destination destination, StreamHandle stream) final;
  void wait(StreamHandle stream) final;

 protected:
  virtual void upload_map(std::span<const std::byte> map, std::byte* device_map);
  virtual void launch_resident(const Task& task, cudaStream_t stream) = 0;
  /// Recodes a column in host memory, with the engine's GPU selected.
  virtual Fault run_from_host(Source source, Destination destination) = 0;

  struct Streaming {
    std::size_t chunk_size;     ///< in references; a multiple of group_size
    std::size_t output_offset;  ///< of a chunk's output in its lane's device buffer
    bool stage_input;
    bool stage_output;
  };
  /// Sends a task whose columns are in host memory through a pipeline.
  static void stream_through(StagedPipeline& pipeline, const Task& task, const Streaming& streaming,
                             const std::function<void(const Task&, cudaStream_t)>& launch);

  Task task_for(Source source, Destination destination) const;

  /// The first fault of the finished kernels. Clears it.
  Fault take_fault();

  std::size_t map_entries() const final { return map_.size(); }
  cudaStream_t own_stream() const { return stream_.get(); }

 private:
  Fault run(Source source, Destination destination) final;
  void clear_fault();

  int device_ = current_device();
  Stream stream_;
  DeviceBuffer own_map_;
  Map map_;  ///< in GPU memory
  DeviceBuffer fault_{sizeof(Fault)};
  HostBuffer faulted_ = pinned_buffer(sizeof(int));
  int* faulted_on_device_;
};

}  // namespace breakeven::recode

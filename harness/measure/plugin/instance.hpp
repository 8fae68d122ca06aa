#pragma once

#include "harness/measure/plugin/device_memory.hpp"
#include "harness/measure/workload.hpp"

namespace breakeven {

/// The base of a plug-in's instances. input.hpp says what a Job is.
template <class Job>
class JobInstance : public Instance {
 public:
  Work work() const override { return job_.work; }

 protected:
  explicit JobInstance(Job job) : job_(std::move(job)) {}

  Job job_;
};

/// The base of an instance whose input and output stay in GPU memory. The derived class uploads its input through
/// `device_` when it is made, enqueues only the work on `stream_` in step(), and downloads the output in check().
template <class Job>
class ResidentJobInstance : public JobInstance<Job> {
 protected:
  ResidentJobInstance(Job job, StreamHandle stream)
      : JobInstance<Job>(std::move(job)), stream_(stream), device_(stream) {}

  StreamHandle stream_;
  DeviceMemory device_;
};

}  // namespace breakeven

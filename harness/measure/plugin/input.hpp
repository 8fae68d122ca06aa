#pragma once

#include "datasets/formats/safetensors.hpp"
#include "harness/measure/workload.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/host_buffer.hpp"

/// The steps that the plug-ins' inputs share. A workload may also implement Input by itself.
namespace breakeven {

/// An Input whose outside processes leave their output as a safetensors file.
class TensorInput : public Input {
 public:
  /// An output that cannot be read, or that lacks a tensor, is wrong.
  Check check_file(const Case& c, const std::filesystem::path& output) final try {
    return check_output(c, datasets::MappedTensors(output));
  } catch (const InputError& error) {
    return Check::wrong(error.what());
  }

 protected:
  virtual Check check_output(const Case& c, const datasets::MappedTensors& output) = 0;
};

/// An Input that turns each case into a job, and each job into an instance.
///
/// A Job is the workload's own struct, which says what one case works on and what must come of it. It has the members
/// `Work work` and `std::filesystem::path folder`. This class sets the folder in the files scope, and leaves it empty
/// in the others. The Job's namespace declares two functions that return a std::unique_ptr<Instance>:
///
///   make_host_instance(const Case&, const Job&)
///   make_resident_instance(const Case&, const Job&, StreamHandle)
template <class Job>
class JobInput : public TensorInput {
 public:
  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle stream) final {
    Job job = job_for(c);
    place(c, job);
    if (c.scope == Scope::files) {
      write_input(c, job, context_.scratch);
      job.folder = context_.scratch;
    }
    return stream != nullptr ? make_resident_instance(c, job, stream) : make_host_instance(c, job);
  }

  Work write_files(const Case& c, const std::filesystem::path& folder) final {
    const Job job = job_for(c);
    write_input(c, job, folder);
    return job.work;
  }

 protected:
  explicit JobInput(const Context& context) : context_(context) {}

  const Context& context() const { return context_; }

  /// Returns the case's job, on the data as it was loaded.
  virtual Job job_for(const Case& c) = 0;

  /// Points the job at the buffers that placed_input and placed_output return.
  virtual void place(const Case& c, Job& job) = 0;

  /// Writes the files that the case reads, unless another case of the group has written them.
  virtual void write_input(const Case& c, const Job& job, const std::filesystem::path& folder) const = 0;

  /// Returns the buffer in the kind of host memory that the case asks for. A buffer stays pinned, so the pageable cases
  /// share a copy of it. CPU cases cannot tell the two kinds apart, and take the buffer as it is.
  const HostBuffer& placed_output(const Case& c, HostBuffer& buffer) {
    if (c.is_pageable()) {
      if (!pageable_copies_.contains(&buffer)) pageable_copies_[&buffer] = copy_of(buffer.bytes());
      return pageable_copies_[&buffer];
    }
    if (c.backend() == Backend::cuda) buffer.pin();
    return buffer;
  }

  /// Does the same for an input, except in the files scope, where nothing reads it from memory.
  const HostBuffer& placed_input(const Case& c, HostBuffer& buffer) {
    return c.scope == Scope::files ? buffer : placed_output(c, buffer);
  }

 private:
  Context context_;
  std::map<const HostBuffer*, HostBuffer> pageable_copies_;
};

}  // namespace breakeven

#pragma once

#include "harness/measure/case.hpp"
#include "harness/runtime/host_buffer.hpp"

namespace breakeven {

/// Gives each case of a group one input, in the kind of host memory that it asks for.
class HostPlacement {
 public:
  /// Pinning lasts, so the pageable cases share a copy.
  const HostBuffer& place(const Case& c, HostBuffer& original) {
    if (c.is_pageable()) {
      if (pageable_.size() == 0) pageable_ = copy_of(original.bytes());
      return pageable_;
    }
    if (c.backend() == Backend::cuda) original.pin();
    return original;
  }

 private:
  HostBuffer pageable_;
};

}  // namespace breakeven

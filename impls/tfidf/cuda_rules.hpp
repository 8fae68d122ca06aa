#pragma once

#include "harness/runtime/device_array.hpp"
#include "impls/tfidf/term_rules.hpp"

namespace breakeven::tfidf {

/// The tables behind TermRules, in GPU memory.
class DeviceRules {
 public:
  DeviceRules(const Options& options, cudaStream_t stream) {
    const TermTables tables(options);
    const auto send = [stream](auto& array, const auto& host) {
      return array.assign(host.data(), host.size(), stream);
    };
    view_ = tables.view();
    view_.alphabet = {send(pages_, unicode().pages), send(shifts_, unicode().shifts)};
    view_.stop_slots = send(stop_slots_, tables.stop_slots());
    view_.stop_text = send(stop_text_, tables.stop_text());
    synchronize(stream);
  }

  const TermRules& view() const { return view_; }

 private:
  DeviceArray<std::uint16_t> pages_;
  DeviceArray<std::int32_t> shifts_;
  DeviceArray<TermRules::StopSlot> stop_slots_;
  DeviceArray<char> stop_text_;
  TermRules view_{};
};

}  // namespace breakeven::tfidf

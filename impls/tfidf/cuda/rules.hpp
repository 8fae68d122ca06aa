#pragma once

#include "harness/runtime/device_array.hpp"
#include "impls/tfidf/core/term_rules.hpp"

namespace breakeven::tfidf {

/// Owns a copy of the TermRules in GPU memory.
class DeviceRules {
 public:
  DeviceRules(const Options& options, cudaStream_t stream) {
    const TermRules tables(options);
    const auto send = [stream](auto& array, const auto& host) {
      return array.assign(host.data(), host.size(), stream);
    };
    view_ = tables.view();
    view_.alphabet.pages = send(pages_, tables.alphabet().pages);
    view_.alphabet.traits = send(traits_, tables.alphabet().traits);
    view_.alphabet.parts = send(parts_, tables.alphabet().parts);
    view_.alphabet.compositions = send(compositions_, tables.alphabet().compositions);
    view_.stop_slots = send(stop_slots_, tables.stop_slots());
    view_.stop_text = send(stop_text_, tables.stop_text());
    synchronize(stream);
  }

  const TermRulesView& view() const { return view_; }

 private:
  DeviceArray<std::uint16_t> pages_;
  DeviceArray<Traits> traits_;
  DeviceArray<char32_t> parts_;
  DeviceArray<Composition> compositions_;
  DeviceArray<TermRulesView::StopSlot> stop_slots_;
  DeviceArray<char> stop_text_;
  TermRulesView view_{};
};

}  // namespace breakeven::tfidf

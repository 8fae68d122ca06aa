#include <nvtx3/nvToolsExt.h>

#include <map>

#include "harness/runtime/phase.hpp"

namespace breakeven {
namespace {

nvtxDomainHandle_t domain_named(const char* name) {
  static std::mutex mutex;
  static std::map<std::string, nvtxDomainHandle_t> domains;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = domains.try_emplace(name);
  if (is_new) entry->second = nvtxDomainCreateA(name);
  return entry->second;
}

}  // namespace

PhaseLabel::PhaseLabel(const char* domain, const char* name)
    : name_(name),
      domain_(domain_named(domain)),
      message_(nvtxDomainRegisterStringA(static_cast<nvtxDomainHandle_t>(domain_), name)) {}

void PhaseLabel::push(std::uint64_t payload) const {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof attributes;
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = static_cast<nvtxStringHandle_t>(message_);
  attributes.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
  attributes.payload.ullValue = payload;
  nvtxDomainRangePushEx(static_cast<nvtxDomainHandle_t>(domain_), &attributes);
}

void PhaseLabel::pop() const { nvtxDomainRangePop(static_cast<nvtxDomainHandle_t>(domain_)); }

}  // namespace breakeven

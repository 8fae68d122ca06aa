#include "harness/runtime/nvtx.hpp"

#include <nvtx3/nvToolsExt.h>

#include <map>
#include <mutex>
#include <string>

namespace breakeven::nvtx {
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

Name register_name(const char* domain, const char* text) {
  nvtxDomainHandle_t handle = domain_named(domain);
  return {handle, nvtxDomainRegisterStringA(handle, text)};
}

void push(const Name& name, std::uint64_t payload) {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof attributes;
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = static_cast<nvtxStringHandle_t>(name.text);
  attributes.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
  attributes.payload.ullValue = payload;
  nvtxDomainRangePushEx(static_cast<nvtxDomainHandle_t>(name.domain), &attributes);
}

void pop(const Name& name) { nvtxDomainRangePop(static_cast<nvtxDomainHandle_t>(name.domain)); }

void name_thread(int id, const char* name) { nvtxNameOsThreadA(static_cast<std::uint32_t>(id), name); }

}  // namespace breakeven::nvtx

#include "harness/gate/side_link.hpp"

#include <fmt/format.h>

#include "harness/gate/side.hpp"
#include "harness/measure/command.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

// Later answers need no limit: the side times its workers out.
constexpr double greeting_timeout = 600;

}  // namespace

/// A side clears its scratch files away when it is asked to end. What never greeted may not listen, and is killed.
SideLink::~SideLink() {
  if (greeting_.is_null()) return;
  child_.channel = Channel(Descriptor());
  child_.process.terminate();
}

const Json& SideLink::greeting() {
  if (!greeting_.is_null()) return greeting_;
  const std::optional<Json> message = child_.channel.receive(now_seconds() + greeting_timeout);
  if (!message) {
    if (!child_.channel.closed()) throw std::runtime_error(name_ + " does not answer");
    const Ending ending = child_.process.wait();
    if (ending.signal != 0 || ending.exit_code == exit_code::case_failed)
      throw std::runtime_error(fmt::format("{} {}", name_, ending.text()));
    throw InputError(
        fmt::format("{} {} before measuring: it refused the arguments, or is no breakeven program that has 'ab'. Other "
                    "programs need --adapter",
                    name_, ending.text()));
  }
  if (message->at("version") != side_protocol_version) {
    throw InputError(fmt::format("{} speaks version {} of the side protocol; run its own 'ab'", name_,
                                 message->at("version").dump()));
  }
  return greeting_ = *message;
}

Json SideLink::receive() {
  if (std::optional<Json> message = child_.channel.receive()) return std::move(*message);
  const Ending ending = child_.process.wait();
  if (ending.exit_code == exit_code::bad_input) throw InputError(name_ + " has stopped; its reason is above");
  throw std::runtime_error(fmt::format("{} {}", name_, ending.text()));
}

}  // namespace breakeven

#include "harness/profile/record.hpp"

#include "harness/measure/timing/runner.hpp"
#include "harness/profile/diagnosis.hpp"
#include "harness/profile/trace_events.hpp"
#include "harness/runtime/hash.hpp"

namespace breakeven {

ProfileOutcome record_profile(const Case& c, Input& input, const Context& context, const Policy& policy,
                              const ProfileOrder& order) {
  const Recorder recorder = order.file.empty() ? Recorder::outside_tool : Recorder::built_in;
  const Profile profile = make_runner(c, input, context, policy)->profile(recorder, order.verifies);
  if (profile.check.state == Check::State::wrong) return {Status::wrong, profile.check.note};
  if (order.file.empty()) return {Status::ok, profile.check.note};
  write_trace_events(profile.timeline, {{"case", c.id()}, {"verified", order.verifies}, {"note", profile.check.note}},
                     order.file);
  return {Status::ok, profile.check.note, diagnosis_text(profile.timeline)};
}

std::string profile_name(const Case& c) { return slug_of(c.id()) + "-" + checksum(c.id()).substr(0, 8); }

}  // namespace breakeven

#include "harness/cli/options/gate_options.hpp"

#include <fmt/format.h>

namespace breakeven {

std::vector<Option> GateOptions::after(std::vector<Option> own) {
  own.insert(own.end(),
             {{"--threshold", &threshold_,
               "The change that matters, for cases without their own (default: the policy's, or 5%)", "SHARE"},
              {"--undecided", &undecided_, "pass or fail: exit 0 or 1 in place of 4", "RULE"},
              {"--policy", &policy_, "The project's policy (default: the nearest breakeven.toml)", "FILE"},
              {"--format", &format_, join(formats_), "FORMAT"}});
  return own;
}

ProjectPolicy GateOptions::policy() const {
  ProjectPolicy policy = policy_.empty() ? find_policy() : read_policy(policy_);
  if (!threshold_.empty()) policy.threshold = parse_share("--threshold", threshold_);
  if (!undecided_.empty()) {
    index_of("value of --undecided", undecided_, {"pass", "fail"});
    policy.undecided = undecided_;
  }
  return policy;
}

SummaryFormat GateOptions::format() const {
  index_of("format", format_, formats_);
  return parse_enum<SummaryFormat>("format", format_, summary_format_names);
}

int GateOptions::conclude(const Findings& findings) const {
  fmt::print("{}", summarise(findings, format()));
  return findings.exit_code();
}

}  // namespace breakeven

#pragma once

#include "harness/measure/timing/runner.hpp"

/// The protocol for cases that run in processes of their own: a request file and input files in, a response file and
/// an output file back. docs/internals/protocols.md specifies it.
namespace breakeven {

std::unique_ptr<Runner> make_outside_runner(const Case& c, Input& input, const Context& context, const Policy& policy);

/// Answers a request as the fresh process of a case in the cold scope.
void serve_cold_request(const Workloads& workloads, const std::filesystem::path& request_file);

}  // namespace breakeven

#pragma once

#include "harness/measure/json.hpp"
#include "harness/measure/timing/runner.hpp"
#include "harness/os/process.hpp"

/// The protocol for cases that run in processes of their own: a request file and input files in, a response file and
/// an output file back. docs/internals/protocols.md specifies it.
namespace breakeven {

std::unique_ptr<Runner> make_outside_runner(const Case& c, Input& input, const Context& context, const Policy& policy);

/// Answers a request as the fresh process of a case in the cold scope.
void serve_cold_request(const Workloads& workloads, const std::filesystem::path& request_file);

/// The request for a process that leaves its output and its response in `own_folder`.
Json request_of(const Case& c, const Context& context, const Policy& policy, const std::filesystem::path& own_folder);

/// Starts a command with the peers' module on Python's path.
Process::Launch launch_of(const Names& command, const std::filesystem::path& log);

/// The response.json of a process that has ended, whose log is in the same folder. Throws an InputError with the error
/// that it reports, and a std::runtime_error if it gave no answer.
Json response_in(const std::filesystem::path& folder, const Ending& ending);

/// What a process that failed said last.
std::string last_line(const std::filesystem::path& log);

/// The traces that lie beside a response. A peer leaves none, and gets a bare range of these seconds.
Timeline timeline_of(const Case& c, const std::filesystem::path& response, double seconds);

}  // namespace breakeven

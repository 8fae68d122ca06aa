#include "harness/measure/workload.hpp"

#include <stdexcept>

#include "harness/measure/command.hpp"
#include "harness/measure/ranks.hpp"

namespace breakeven {
namespace {

[[noreturn]] void throw_missing(const Case& c, const char* function) {
  throw std::logic_error(c.id() + " runs outside the worker, but its workload does not implement " + function);
}

}  // namespace

Work Input::write_files(const Case& c, const std::filesystem::path& /*folder*/) { throw_missing(c, "write_files"); }

Check Input::check_file(const Case& c, const std::filesystem::path& /*output*/) { throw_missing(c, "check_file"); }

CommandLine Input::command_line(const Case& c, const std::filesystem::path& /*folder*/,
                                const std::filesystem::path& /*output*/) {
  throw_missing(c, "command_line");
}

Check Input::check_command(const Case& c, const std::filesystem::path& /*output*/) {
  throw_missing(c, "check_command");
}

Workload::Workload(Description description) : description_(std::move(description)) {
  for (Axis& axis : common_axes()) description_.axes.push_back(std::move(axis));
}

void Workload::run_cold(const Case& c, const std::filesystem::path& /*folder*/, const std::filesystem::path& /*output*/,
                        const std::function<void()>& /*stop_clock*/) const {
  throw_missing(c, "run_cold");
}

void Workload::run_rank(const OutsideRequest& request) const { throw_missing(request.c, "run_rank"); }

std::unique_ptr<Command> Workload::tool() const { return nullptr; }

}  // namespace breakeven

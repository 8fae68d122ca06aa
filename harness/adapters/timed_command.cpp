#include "harness/adapters/timed_command.hpp"

#include <fmt/format.h>

#include <future>

#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/store/privacy.hpp"
#include "harness/sweep/channel.hpp"

namespace breakeven {
namespace {

std::string end_of_log(const std::filesystem::path& log) {
  constexpr std::size_t most_bytes = 200;
  const MappedFile file(log);
  std::string_view text(file.as<char>().data(), file.as<char>().size());
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  text.remove_prefix(text.size() - std::min(text.size(), most_bytes));
  return without_folders(std::string(text.substr(text.rfind('\n') + 1)));
}

}  // namespace

TimedCommand time_command(Process::Launch launch, double timeout) {
  using namespace std::chrono_literals;
  throw_if_interrupted();
  launch.own_group = true;
  // It outlives the process, whose destructor ends the wait if an interrupt is thrown.
  std::future<double> end;
  const double start = now_seconds();
  Process process(launch);
  end = std::async(std::launch::async, [id = process.id()] {
    await_end(id);
    return now_seconds();
  });
  while (end.wait_for(100ms) != std::future_status::ready) {
    throw_if_interrupted();
    if (now_seconds() > start + timeout) return {.failure = "it took longer than " + format_seconds(timeout)};
  }
  const Ending ending = process.wait();
  TimedCommand run{end.get() - start, ending.peak_bytes};
  if (ending.clean()) return run;
  const std::string words = end_of_log(launch.log);
  run.failure = fmt::format("it {}{}{}", ending.text(), words.empty() ? "" : ": ", words);
  return run;
}

}  // namespace breakeven

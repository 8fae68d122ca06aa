#include "harness/profile/nsight.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <array>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<const char*, const char*>, 8> remedies{{
    {"ERR_NVGPUCTRPERM",
     "You may not read the GPU's counters. Run as root (in a container, with --cap-add=SYS_ADMIN), or have an "
     "administrator load the driver with NVreg_RestrictProfilingToAdminUsers=0. --tool timeline and --tool nsys need "
     "neither."},
    {"driver resource was unavailable",
     "Something else is reading the GPU's counters. Stop the other profiler, or pause DCGM: dcgmi profile --pause."},
    {"not compatible with", "This Nsight does not suit the driver or the GPU. Install the one of the driver's CUDA."},
    {"Failed to initialize the profiler",
     "This machine hides the GPU's counters, as some sandboxes do. Use --tool timeline."},
    {"No kernels were profiled", "No kernel matched. Check --phase and --kernel against the tables above."},
    {"perf_event_paranoid",
     "CPU sampling is not allowed. Leave it off, or lower /proc/sys/kernel/perf_event_paranoid."},
    {"libdw.so", "Nsight Systems needs libdw and libelf. On Debian and Ubuntu, install libdw1."},
    {"nsight-compute-lock", "Another user's lock file is in the way. Set TMPDIR to a folder of your own."},
}};

std::string last_lines(const std::string& output) {
  constexpr std::ptrdiff_t most = 6;
  Names lines = split(output, '\n');
  std::erase(lines, "");
  return "  " + join({lines.end() - std::min(most, std::ssize(lines)), lines.end()}, "\n  ");
}

bool is_given(const ToolOption& option, const Names& arguments) {
  return std::ranges::any_of(arguments, [&](const std::string& argument) {
    const bool is_short = !argument.starts_with("--");
    return contains(option.names, argument.substr(0, is_short ? 2 : argument.find('=')));
  });
}

}  // namespace

std::optional<fs::path> find_nsight(const std::string& name, const Names& patterns) {
  const char* variable = name == "nsys" ? "BREAKEVEN_NSYS" : "BREAKEVEN_NCU";
  if (const auto chosen = environment(variable)) {
    if (auto path = find_program(*chosen)) return path;
    throw InputError(fmt::format("{}: '{}' is no program", variable, *chosen));
  }
  std::optional<fs::path> path = find_program(name);
  for (const std::string& pattern : patterns) {
    if (path) break;
    glob_t matches{};
    // Folders are named by their release, so the last is the newest.
    if (glob(fmt::format("{}/{}", pattern, name).c_str(), 0, nullptr, &matches) == 0)
      path = find_program(matches.gl_pathv[matches.gl_pathc - 1]);
    globfree(&matches);
  }
  return path;
}

Names marked_run(const Case& c, const Context& context, Scale scale) {
  Names command{fs::read_symlink(own_program), "profile", c.as_target(), "--tool=none"};
  command.insert(command.end(), {fmt::format("--scale={}", name_of(scale)), fmt::format("--seed={}", context.seed),
                                 fmt::format("--device={}", context.device)});
  if (!context.user_input.empty()) command.push_back("--input=" + context.user_input.string());
  return command;
}

Names toolkit_folders() {
  Names folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const auto folder = environment(variable)) folders.push_back(*folder);
  }
  folders.emplace_back("/usr/local/cuda");
  return folders;
}

Names tool_arguments(const std::vector<ToolOption>& ours, const ToolOption& report, const Names& users) {
  if (is_given(report, users)) throw InputError(report.names.front() + ": give breakeven's --out in its place");
  Names arguments;
  for (const ToolOption& option : ours) {
    if (is_given(option, users)) continue;
    arguments.push_back(option.value.empty() ? option.names.front() : option.names.front() + "=" + option.value);
  }
  // Both tools read a % in a file name as the start of a macro.
  arguments.push_back(report.names.front() + "=" + join(split(report.value, '%'), "%%"));
  arguments.insert(arguments.end(), users.begin(), users.end());
  return arguments;
}

void run_reader(Process::Launch launch) {
  const ScratchFolder scratch;
  launch.log = scratch.path() / "log";
  launch.environment.emplace_back("LC_ALL=C");
  const Ending ending = Process(launch).wait();
  if (ending.clean()) return;
  throw InputError(
      fmt::format("{} {}:\n{}", shell_text(launch.command), ending.text(), last_lines(read_file(launch.log))));
}

std::string explain_failure(const std::string& output) {
  for (const auto& [sign, remedy] : remedies) {
    if (output.find(sign) != std::string::npos) return last_lines(output) + "\n" + remedy;
  }
  return last_lines(output);
}

std::string shell_text(const Names& command) {
  Names words;
  for (const std::string& word : command) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || contains(std::string_view("%+,-./:=@_"), letter);
    });
    words.push_back(is_plain ? word : "'" + join(split(word, '\''), "'\\''") + "'");
  }
  return join(words, " ");
}

}  // namespace breakeven

#include "harness/measure/machine.hpp"

#include <sys/utsname.h>

#include <bit>

#include "harness/measure/build_info.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/gpu_monitor.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json describe_openmp() {
  Json variables;
  for (const char* name : {"OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND"})
    variables[name] = or_null(environment(name));
  return variables;
}

Json describe_gpu() {
  const gpu::Properties gpu = gpu::properties();
  const GpuMonitor monitor;
  return {{"name", gpu.name},
          {"compute_capability", gpu.compute_capability},
          {"multiprocessors", gpu.multiprocessors},
          {"memory_bytes", gpu.memory_bytes},
          {"free_bytes", gpu.free_bytes},
          {"l2_bytes", gpu.l2_bytes},
          {"driver", or_null(monitor.driver_version())},
          {"cuda_driver", gpu.driver_version},
          {"cuda_runtime", gpu.runtime_version},
          {"busy_percent", or_null(monitor.busy_percent())},
          {"other_processes", or_null(monitor.other_processes())}};
}

Json describe_axis(const Axis& axis) {
  Json json = {{"name", axis.name},   {"help", axis.help},         {"kind", axis.kind_name()},
               {"words", axis.words}, {"defaults", axis.defaults}, {"shapes_input", axis.role != Axis::Role::setting}};
  if (axis.is_numeric()) json["range"] = {value_json(axis.minimum), value_json(axis.maximum)};
  return json;
}

Json describe_variant(const Variant& variant) {
  return {{"backend", name_of(variant.backend)}, {"name", variant.name},
          {"kind", variant.kind_name()},         {"help", variant.help},
          {"scopes", names_of(variant.scopes)},  {"axes", variant.axes}};
}

}  // namespace

Json describe_machine(int device) {
  utsname system{};
  uname(&system);
  const std::string obstacle = gpu::select(device);
  return {{"cpu", cpu_model()},
          {"threads", usable_threads()},
          {"cores", usable_cores()},
          {"openmp", describe_openmp()},
          {"simd", simd_target()},
          {"last_level_cache_bytes", last_level_cache_bytes()},
          {"memory_bytes", total_memory()},
          {"huge_pages", huge_page_mode()},
          {"system", join({system.sysname, system.release, system.machine}, " ")},
          {"gpu", obstacle.empty() ? describe_gpu() : Json()},
          {"gpu_obstacle", obstacle}};
}

Json measure_ceilings(const Json& machine, Scale scale, const std::filesystem::path& folder) {
  scale = std::min(scale, Scale::paper);
  constexpr std::array<std::size_t, 3> sizes{std::size_t{64} << 20, std::size_t{512} << 20, std::size_t{2} << 30};
  const auto fitted = [&](std::size_t bytes, std::size_t free) {
    return std::bit_floor(std::max(std::min(bytes, free / 4), std::size_t{1} << 20));
  };
  std::size_t bytes = fitted(sizes.at(static_cast<std::size_t>(scale)), available_memory());
  const bool has_gpu = gpu_obstacle(machine).empty();
  if (has_gpu) bytes = fitted(bytes, machine.at("gpu").at("free_bytes"));

  // The bus's speed drifts on a shared host: a long run can afford a second try.
  const Ceilings earlier = has_gpu && scale == Scale::paper ? measure_device_ceilings(bytes) : Ceilings();
  Ceilings measured = measure_host_ceilings(bytes);
  if (has_gpu) measured.merge(measure_device_ceilings(bytes));
  keep_best(measured, earlier);
  Json ceilings = measured;
  // The file is written sixteen times or more, and half of those wait for the disk.
  if (!folder.empty()) ceilings.update(measure_file_ceilings(bytes / 8, folder));
  ceilings["buffer_bytes"] = bytes;
  return ceilings;
}

Json describe_build() {
  const BuildInfo& info = build_info();
  Json libraries = Json::object();
  for (const std::string& entry : split(info.libraries, ' ')) {
    const Names parts = split(entry, '=');
    libraries[parts.front()] = parts.back();
  }
  return {{"version", info.version},
          {"checksum", build_checksum()},
          {"type", info.type},
          {"compiler", info.compiler},
          {"flags", info.flags},
          {"cuda_compiler", info.cuda_compiler},
          {"cuda_architectures", info.cuda_architectures},
          {"libraries", libraries}};
}

Json describe_workload(const Description& description) {
  Json json = {{"name", description.name},   {"title", description.title},
               {"study", description.study}, {"study_hardware", description.study_hardware},
               {"items", description.items}, {"counters", description.counters}};
  for (const Axis& axis : description.axes) json["axes"].push_back(describe_axis(axis));
  for (const Variant& variant : description.variants) json["variants"].push_back(describe_variant(variant));
  if (!description.source_checksum.empty()) json["source_checksum"] = description.source_checksum;
  return json;
}

std::string gpu_obstacle(const Json& machine) { return machine.at("gpu_obstacle"); }

}  // namespace breakeven

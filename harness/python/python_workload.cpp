#include "harness/python/python_workload.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "harness/measure/ceilings.hpp"
#include "harness/measure/resources.hpp"
#include "harness/measure/timing/outside.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/store/experiment_files.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

// Hands the declarations to the workers, which would otherwise each run the file once more to learn them.
constexpr const char* declarations_variable = "BREAKEVEN_PYTHON_WORKLOADS";

Names task_command(const char* task, const std::string& python, const fs::path& file) {
  const fs::path script = resource("harness/python/run_workload.py");
  if (!fs::exists(script)) throw InputError(missing_resource(script));
  return {python, script.string(), task, file.string()};
}

/// Paths are encoded, since they need not be UTF-8.
std::string path_in(const Json& declaration, const char* key) {
  return percent_decode(declaration.at(key).get<std::string>());
}

Names task_command(const char* task, const Json& declaration) {
  Names command = task_command(task, path_in(declaration, "python"), path_in(declaration, "file"));
  command.push_back(declaration.at("checksum"));
  return command;
}

Axis size_axis_of(const Json& declaration) {
  const bool counts_bytes = declaration.at("unit") == "bytes";
  Axis axis{.name = "size",
            .help = "the input's size, in " + declaration.at("unit").get<std::string>(),
            .kind = counts_bytes ? Axis::Kind::bytes : Axis::Kind::count,
            .role = Axis::Role::input,
            .minimum = 1,
            .maximum = declaration.at("largest")};
  for (const double bytes : {0x1p14, 0x1p24, 0x1p28})
    axis.defaults.push_back(axis.format(std::min(counts_bytes ? bytes : bytes / 16, axis.maximum)));
  return axis;
}

Variant variant_of(const Json& declared, const Json& declaration) {
  const auto backend = parse_enum<Backend>("backend", declared.at("backend").get<std::string>(), backend_names);
  const std::string library = declared.at("library");
  Variant variant{backend, declared.at("name"), Variant::Kind::tuned, declared.at("help"), {Scope::end_to_end}};
  // A GPU function that takes host arrays does its own transfers.
  if (backend != Backend::cuda || library != "numpy") variant.scopes = {Scope::resident, Scope::end_to_end};
  variant.command = [declaration](const Case&) { return task_command("measure", declaration); };
  variant.versions = [library] {
    return python_module_versions(find_python({"numpy", library}).value_or("python3"), {"numpy", library});
  };
  if (!declared.at("installed").get<bool>())
    variant.obstacle = [library] { return fmt::format("the Python that breakeven uses has no {}", library); };
  return variant;
}

Description description_of(const Json& declaration) {
  const std::string unit = declaration.at("unit");
  Description description{.name = declaration.at("name"),
                          .title = declaration.at("title"),
                          .items = unit,
                          .axes = {size_axis_of(declaration)},
                          .datasets = {{.name = "generated", .help = "what the file makes", .generated = true}},
                          .phases = {"upload", "compute", "download"},
                          .source = path_in(declaration, "file"),
                          .source_checksum = declaration.at("checksum")};
  for (const Json& axis : declaration.at("axes")) {
    const Axis::Kind kind = axis.at("kind") == "count"  ? Axis::Kind::count
                            : axis.at("kind") == "real" ? Axis::Kind::real
                                                        : Axis::Kind::text;
    const double bound = kind == Axis::Kind::count ? 0x1p53 : 1e300;
    description.axes.push_back(
        {axis.at("name"), "a parameter of the input", kind, {axis.at("default")}, Axis::Role::input, -bound, bound});
  }
  for (const Json& variant : declaration.at("variants"))
    description.variants.push_back(variant_of(variant, declaration));
  return description;
}

/// The files that the task `make` has left in the group's folder.
class PickledInput final : public Input {
 public:
  PickledInput(const fs::path& folder, const Json& made)
      : checksum_(parallel_checksum(MappedFile(folder / "input.pickle").bytes())),
        input_bytes_(made.at("input_bytes")),
        output_bytes_(made.at("output_bytes")) {}

  std::string checksum() const override { return checksum_; }

  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle /*stream*/) override {
    throw std::logic_error(c.id() + " runs only outside the worker");
  }

  Work write_files(const Case& c, const fs::path& /*folder*/) override {
    const bool counts_bytes = c.workload->description().size_axis()->kind == Axis::Kind::bytes;
    return {.bytes = input_bytes_,
            .items = counts_bytes ? input_bytes_ : c.count("size"),
            .traffic = one_pass_traffic(c, static_cast<double>(input_bytes_), static_cast<double>(output_bytes_))};
  }

  Check check_file(const Case& /*c*/, const fs::path& output) override {
    const std::string mismatch = read_file(output);
    return mismatch.empty() ? Check::done() : Check::wrong(mismatch);
  }

 private:
  std::string checksum_;
  std::uint64_t input_bytes_;
  std::uint64_t output_bytes_;
};

class PythonWorkload final : public Workload {
 public:
  explicit PythonWorkload(Json declaration)
      : Workload(description_of(declaration)), declaration_(std::move(declaration)) {}

  /// Nothing is known of the functions, so this supposes an output and a temporary array as large as the input. A
  /// case's process ends before the next starts, so the cases of a group never add up.
  Estimate estimate(const Case& c, const Context& /*context*/) const override {
    const double bytes = c.number("size") * (description().size_axis()->kind == Axis::Kind::bytes ? 1 : 8);
    return {.input_bytes = 5 * bytes,
            .device_bytes = c.backend() == Backend::cuda ? 3 * bytes : 0,
            .load_seconds = 0.5 + bytes / 2e8,
            .repetition_seconds = bytes / 5e8};
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    const ScratchFolder own(context.scratch);
    Json request = request_of(c, context, default_policy(Scale::quick), own.path());
    request["threads"] = usable_threads();
    write_file(own.path() / "request.json", bytes_of(json_text(request)));
    Names command = task_command("make", declaration_);
    command.push_back((own.path() / "request.json").string());
    const Ending ending = Process(launch_of(command, own.path() / "log")).wait();
    return std::make_unique<PickledInput>(context.scratch, response_in(own.path(), ending));
  }

 private:
  Json declaration_;
};

struct Loaded {
  Json declarations = Json::parse(environment(declarations_variable).value_or("[]"));
  Workloads workloads;

  Loaded() {
    for (const Json& declaration : declarations) workloads.push_back(std::make_unique<PythonWorkload>(declaration));
  }
};

Loaded& loaded() {
  static Loaded all;
  return all;
}

Json read_declaration(const fs::path& file) {
  const std::optional<std::string> python = find_python({"numpy"});
  if (!python) throw InputError(file.filename().string() + " needs a Python with NumPy; name one in BREAKEVEN_PYTHON");
  const ScratchFolder own;
  Names command = task_command("describe", *python, file);
  command.push_back((own.path() / "response.json").string());
  const Ending ending = Process(launch_of(command, own.path() / "log")).wait();
  Json declaration;
  try {
    declaration = response_in(own.path(), ending);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}: {}", file.filename().string(), error.what()));
  }
  declaration.update({{"file", percent_encode(file.string())}, {"python", percent_encode(*python)}});
  return declaration;
}

/// A parameter becomes a column of results.csv, and a key of --set.
void require_free_names(const Description& description) {
  Names columns = result_header(description);
  columns.emplace_back("input_bytes");
  for (const Axis& axis : description.axes) {
    if (std::ranges::count(columns, axis.name) > 1 || contains(Names{"series", "phase", "label", "head"}, axis.name))
      throw InputError(fmt::format("breakeven itself uses the name '{}'; give the parameter another", axis.name));
    axis.default_value(Scale::quick);
  }
}

}  // namespace

const Workload& load_python_workload(const fs::path& file, const Workloads& built_in) {
  if (!fs::is_regular_file(file)) throw InputError(file.string() + ": no such file");
  const fs::path path = fs::canonical(file);
  for (const auto& workload : loaded().workloads) {
    if (workload->description().source == path) return *workload;
  }
  const Json declaration = read_declaration(path);
  auto workload = std::make_unique<PythonWorkload>(declaration);
  try {
    const std::string& name = workload->description().name;
    const auto has_name = [&](const auto& other) { return other->description().name == name; };
    if (std::ranges::any_of(built_in, has_name) || find_python_workload(name) != nullptr)
      throw InputError(fmt::format("there is already a workload called '{}'", name));
    require_free_names(workload->description());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
  loaded().declarations.push_back(declaration);
  setenv(declarations_variable, json_text(loaded().declarations).c_str(), 1);
  return *loaded().workloads.emplace_back(std::move(workload));
}

const Workload* find_python_workload(std::string_view name) {
  for (const auto& workload : loaded().workloads) {
    if (workload->description().name == name) return workload.get();
  }
  return nullptr;
}

}  // namespace breakeven

#include "impls/segment/tool/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "datasets/io/decompress.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven::segment {
namespace {

namespace fs = std::filesystem;

/// It tells the command's own files from the user's. It is hidden, so that the folder can be read as a corpus.
constexpr const char* list_name = ".breakeven-segment";
constexpr std::string_view list_heading = "breakeven segment wrote these files (version 1)\n";

bool has_list(const fs::path& folder) { return start_of_file(folder / list_name, list_heading.size()) == list_heading; }

bool stays_inside(const fs::path& name) { return !name.empty() && name.is_relative() && !contains(name, ".."); }

Names listed_files(const fs::path& folder) {
  if (!has_list(folder)) return {};
  Names names = split(read_file(folder / list_name).substr(list_heading.size()), '\n');
  for (std::string& name : names) name = percent_decode(name);
  std::erase_if(names, [&](const std::string& name) {
    return !stays_inside(name) || !lies_within((folder / name).parent_path(), folder);
  });
  return names;
}

/// Where there are several inputs, a folder's or an archive's files keep its name in front of theirs.
fs::path output_name(const std::string& input, const std::string& member, bool is_alone, bool is_table) {
  if (input == "-" && (member.empty() || !is_alone))
    throw InputError("--out names each output after its input, and standard input has no name; redirect the output");
  fs::path own = fs::absolute(input).lexically_normal();
  own = (own.has_filename() ? own : own.parent_path()).filename();
  fs::path name = (member.empty() ? own : is_alone ? fs::path(member) : own / member).lexically_normal();
  if (!stays_inside(name)) throw InputError(fmt::format("{}: the name '{}' would lead out of --out", input, member));
  if (datasets::has_compressed_extension(name)) name.replace_extension();
  if (is_table) name += ".txt";
  return name;
}

}  // namespace

WordsFolder::WordsFolder(const fs::path& path, const Names& inputs, const datasets::Encoding& encoding, bool are_tables)
    : path_(path), folder_(path, {{list_name}, has_list, listed_files}) {
  refuse_joining(path, inputs);
  datasets::require_readable(inputs);
  const Names listed = listed_files(path);
  const std::set<std::string> own(listed.begin(), listed.end());
  std::set<std::string> taken{list_name};
  Names notes;
  for (const std::string& input : inputs) {
    if (!own.empty() && lies_within(input, path))
      throw InputError(input + ": it lies in the output that would be replaced; use another --out");
    for (datasets::InputFile& file : datasets::list_input(input, encoding, notes)) {
      const std::string name = output_name(input, file.member, inputs.size() == 1, are_tables);
      if (!taken.insert(name).second)
        throw InputError(
            fmt::format("two inputs would both be written to {}; name their folders instead", (path / name).string()));
      if (!own.contains(name) && fs::exists(fs::symlink_status(path / name))) {
        throw InputError(
            fmt::format("{}: this command did not write it, and it would be overwritten; move it, or use "
                        "another --out",
                        (path / name).string()));
      }
      files_.push_back({std::move(file), name});
    }
  }
  tell(notes);
}

void WordsFolder::open(const File& file) {
  const fs::path draft = folder_.drafts() / file.name;
  make_folder(draft.parent_path());
  open_name_ = path_ / file.name;
  draft_ = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
}

void WordsFolder::write(std::string_view text) {
  const Phase phase(tool_phases::write);
  write_all(draft_, bytes_of(text), open_name_);
}

void WordsFolder::commit() {
  std::string list(list_heading);
  for (const File& file : files_) list += percent_encode(file.name) + '\n';
  folder_.write(list_name, [&](AtomicFile& file) { file.write(bytes_of(list)); });
  {
    // One wait for the whole disk takes far less time than one for each of many files.
    const Phase phase(tool_phases::sync);
    if (syncfs(open_file(folder_.drafts(), O_RDONLY).get()) != 0) throw_file_error(path_, "write");
  }
  folder_.commit();
}

}  // namespace breakeven::segment

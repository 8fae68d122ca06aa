#include "datasets/rank_shares.hpp"

#include <fmt/format.h>

#include "datasets/io/decompress.hpp"
#include "harness/mpi/message.hpp"
#include "harness/runtime/hash.hpp"

namespace breakeven::datasets {

auto members_of(MaybeConst<MissingField> auto& part) {
  return std::tie(part.file, part.records, part.missing, part.first_missing);
}

namespace {

namespace fs = std::filesystem;

/// A file of a folder, or a path that names no folder.
struct Unit {
  std::string path;
  /// Where it lies, if all units lay end to end.
  std::uint64_t first;
  std::uint64_t size;
  /// Only a folder's file is listed already. Listing an archive unpacks it, so that is left to the rank that gets it.
  std::optional<InputFile> listed;
};

std::vector<Unit> list_units(const Names& paths, const DocumentFormat& format, Names& notes) {
  require_readable(paths);
  const bool is_alone = paths.size() == 1;
  std::vector<Unit> units;
  const auto add = [&](std::string path, std::uint64_t size, std::optional<InputFile> listed) {
    const std::uint64_t first = units.empty() ? 0 : units.back().first + units.back().size;
    units.push_back({std::move(path), first, size, std::move(listed)});
  };
  for (const std::string& path : paths) {
    if (path != "-" && fs::is_regular_file(path)) {
      add(path, fs::file_size(path), std::nullopt);
      continue;
    }
    if (path == "-" || !fs::is_directory(path)) throw InputError(path + ": ranks read files and folders, and no pipe");
    for (const InputFile& file : list_documents(path, is_alone, format, notes))
      add(is_alone ? (fs::path(path) / file.member).string() : file.member, file.size, file);
  }
  return units;
}

/// Returns the file if it may be cut between any two lines.
std::shared_ptr<const RegularFile> file_of_lines(const std::string& path, const DocumentFormat& format) {
  // A table's cell may hold line breaks, so only the table's start tells where its rows do.
  const bool has_lines = format.table.column.empty()
                             ? format.lines || format.is_running_text
                             : contains(std::array{".jsonl", ".ndjson"}, format_extension(path));
  if (!has_lines || !is_plain_file(path)) return nullptr;
  Stream bytes = open_bytes(path);
  std::shared_ptr<const RegularFile> file = bytes->file();
  Names notes;
  try {
    return Decoder(std::move(bytes), format.encoding, notes).unread_utf8() ? file : nullptr;
  } catch (const EncodingError&) {
    return nullptr;  // the rank that reads it names the fault
  }
}

constexpr std::size_t scanned_bytes = std::size_t{256} << 10;

/// The first place from `at` on where a line starts, or else the file's end.
std::uint64_t next_line_start(const RegularFile& file, std::uint64_t at) {
  if (at == 0) return 0;
  std::string bytes;
  for (--at; at < file.size(); at += bytes.size()) {
    bytes.resize(std::min<std::uint64_t>(scanned_bytes, file.size() - at));
    file.read_at(at, bytes);
    if (const std::size_t end = bytes.find('\n'); end != std::string::npos) return at + end + 1;
  }
  return file.size();
}

std::size_t count_lines(const RegularFile& file, std::uint64_t first, std::uint64_t end) {
  std::size_t lines = 0;
  for (std::string bytes; first < end; first += bytes.size()) {
    bytes.resize(std::min<std::uint64_t>(scanned_bytes, end - first));
    file.read_at(first, bytes);
    lines += count_line_feeds(bytes);
  }
  return lines;
}

/// The lines of a file that a rank has, if a later rank has the next.
struct CutFile {
  std::size_t unit = SIZE_MAX;
  std::size_t lines = 0;
};

/// Only all parts of a file together show whether any of its records has the field.
void judge_cut_files(const ToolRank& rank, DocumentReader& reader) {
  std::vector<MissingField> files;
  for (const std::vector<MissingField>& parts : gather(rank.world(), reader.parts_to_judge)) {
    for (const MissingField& part : parts) {
      if (files.empty() || files.back().file != part.file) files.push_back({part.file});
      if (files.back().missing == 0) files.back().first_missing = part.first_missing;
      files.back().records += part.records;
      files.back().missing += part.missing;
    }
  }
  rank.together([&] {
    for (const MissingField& file : files) file.judge(reader.format().table.column, reader.notes);
  });
}

}  // namespace

std::vector<FileList> share_of(const ToolRank& rank, const Names& paths, const DocumentFormat& format, Names& notes) {
  const World& world = rank.world();
  std::vector<Unit> units;
  rank.together([&] { units = list_units(paths, format, notes); });
  std::string listing;
  for (const Unit& unit : units) listing += fmt::format("{} {}\n", unit.size, unit.path);
  const bool sees_the_same = broadcast(world, checksum(listing)) == checksum(listing);

  const std::uint64_t total = units.empty() ? 0 : units.back().first + units.back().size;
  const auto start_of = [&](int number) {
    return static_cast<std::uint64_t>(__uint128_t{total + 1} * number / world.size());
  };
  const std::uint64_t first = start_of(world.rank());
  const std::uint64_t end = start_of(world.rank() + 1);
  std::vector<FileList> share;
  const auto list_of = [&](const Unit& unit) -> FileList {
    return [unit, format, is_alone = paths.size() == 1](Names& own) {
      return unit.listed ? std::vector{*unit.listed} : list_documents(unit.path, is_alone, format, own);
    };
  };
  // A folder's files that follow each other form one list, so that threads read them side by side.
  std::vector<InputFile> neighbours;
  const auto end_neighbours = [&] {
    if (!neighbours.empty()) share.emplace_back([files = std::exchange(neighbours, {})](Names&) { return files; });
  };
  // It is known only once the ranks before have counted, which is before any list is called.
  const auto lines_before = std::make_shared<std::size_t>();
  std::size_t continued_unit = SIZE_MAX;
  CutFile cut;
  rank.together([&] {
    if (!sees_the_same)
      throw InputError(fmt::format("{}: rank {} sees other files or sizes than rank 0", join(paths), world.rank()));
    for (std::size_t i = 0; i < units.size(); ++i) {
      const Unit& unit = units[i];
      const bool is_cut =
          unit.first < end && first < unit.first + unit.size && (unit.first < first || end < unit.first + unit.size);
      const std::shared_ptr<const RegularFile> file = is_cut ? file_of_lines(unit.path, format) : nullptr;
      const std::uint64_t middle = unit.first + unit.size / 2;
      if (!file && !(first <= middle && middle < end)) continue;
      if (!file && unit.listed) {
        neighbours.push_back(*unit.listed);
        continue;
      }
      end_neighbours();
      if (!file) {
        share.push_back(list_of(unit));
        continue;
      }
      const std::uint64_t from = next_line_start(*file, std::max(first, unit.first) - unit.first);
      const std::uint64_t to = next_line_start(*file, end - unit.first);
      if (from == to) continue;
      if (from > 0) continued_unit = i;
      if (to < file->size()) cut = {i, count_lines(*file, from, to)};
      share.emplace_back([=, list = list_of(unit)](Names& own) {
        const auto open = [=] { return range_of(file, 0, to, file->name()); };
        return std::vector<InputFile>{
            {list(own).front().member, 0, open, LinePlace{from, from > 0 ? *lines_before : 0}}};
      });
    }
  });
  end_neighbours();
  const std::vector<CutFile> cuts = gather_all(world, cut);
  for (const CutFile& earlier : std::span(cuts).first(world.rank()))
    *lines_before += earlier.unit == continued_unit ? earlier.lines : 0;
  return share;
}

void read_share(const ToolRank& rank, const Names& paths, DocumentReader& reader, Background& worker) {
  const std::vector<FileList> share = share_of(rank, paths, reader.format(), reader.notes);
  rank.together([&] {
    try {
      reader.read(share);
    } catch (...) {
      worker.settle();  // only one thread at a time may call MPI
      throw;
    }
  });
  judge_cut_files(rank, reader);
}

}  // namespace breakeven::datasets

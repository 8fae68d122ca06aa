#include "impls/recode/tool/merge.hpp"

#include <fmt/format.h>

#include "datasets/formats/tables/value_column.hpp"
#include "datasets/io/decompress.hpp"
#include "datasets/io/input.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/os/lock_file.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/host/background.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/recode/core/encoder.hpp"
#include "impls/recode/core/order.hpp"

namespace breakeven::recode {
namespace {

const char* refuse_unless_number(std::string_view value) {
  return is_number_or_empty(value)
             ? nullptr
             : "the column is sorted as numbers, and this value is not one that it knows, such as 7, -0.5 or 1e3";
}

StoredColumn sorted_column(Encoder& encoder, Order order) {
  Encoder::Sorted sorted = encoder.sort(order);
  return {std::move(sorted.text), std::move(sorted.dictionary), std::move(encoder.numbers), std::move(sorted.map)};
}

/// Reads the files' values as one column.
void encode_files(std::span<const std::string> files, const MergeRequest& request, Order order,
                  datasets::ColumnReader& reader, Names& notes, Encoder& encoder) {
  const auto add = [&](std::span<const datasets::ParsedBlock> blocks) {
    std::vector<Encoder::Values> parts;
    for (const datasets::ParsedBlock& block : blocks) parts.emplace_back(block.values);
    encoder.add(parts);
  };
  for (const std::string& path : files) {
    if (storage_of(path))
      throw InputError(path + ": an earlier output can only be MAIN, which is the first of the files");
    datasets::TextReader text = datasets::open_text(path, request.encoding, notes);
    if (request.format.column.empty() &&
        contains(Names{".csv", ".tsv", ".jsonl"}, datasets::format_extension(text.name())))
      notes.push_back(text.name() + ": no column was named, so each whole line is one value");
    datasets::read_values(reader, std::move(text), notes, add,
                          order == Order::numbers ? refuse_unless_number : datasets::ValueRule());
  }
}

/// Only the dictionary of an earlier output is sorted again, and only if it was kept in another order.
StoredColumn read_in_order(const std::filesystem::path& folder, Order order, int threads) {
  StoredColumn column = read_merged(folder, threads);
  const Dictionary& values = column.dictionary;
  if (const auto other = order == Order::numbers ? std::ranges::find_if(values, refuse_unless_number) : values.end();
      other != values.end()) {
    throw InputError(fmt::format("{}:{}: {}", (folder / "dictionary.txt").string(), other - values.begin() + 1,
                                 refuse_unless_number(*other)));
  }
  const auto is_out_of_order = [&](std::string_view a, std::string_view b) { return compare(a, b, order) >= 0; };
  if (std::ranges::adjacent_find(values, is_out_of_order) == values.end()) return column;
  EncodedColumn sorted = encode(values, order);
  column.dictionary = std::move(sorted.dictionary);
  column.map = std::move(sorted.references);
  return column;
}

/// Returns the map from the column's own references to the merged ones.
std::vector<std::uint32_t> composed_map(const StoredColumn& column, const std::vector<std::uint32_t>& to_merged) {
  if (column.map.empty() || to_merged.empty()) return to_merged;
  std::vector<std::uint32_t> map(column.map.size());
  std::ranges::transform(column.map, map.begin(), [&](std::uint32_t place) { return to_merged[place]; });
  return map;
}

/// A folder that has grown by several merges may be the only copy of their rows, so two easy slips must not spoil it.
void refuse_loss(const MergeRequest& request, const std::optional<Storage>& earlier, bool is_in_place) {
  const std::string& column = request.format.column;
  if (is_in_place && !column.empty() && !earlier->column.empty() &&
      datasets::case_folded(column) != datasets::case_folded(earlier->column)) {
    throw InputError(fmt::format("{}: it holds the column '{}'; to add values of '{}', use another --out",
                                 request.out.string(), earlier->column, column));
  }
  if (const std::size_t merges = earlier ? 0 : storage_of(request.out).value_or(Storage()).merges; merges > 1) {
    throw InputError(
        fmt::format("{}: the rows of its {} merges would be lost; name it as the first file to add to it, or delete it "
                    "to start again",
                    request.out.string(), merges));
  }
}

}  // namespace

std::string merge_files(MergeRequest request) {
  const std::string& main_path = request.files.front();
  const std::optional<Storage> earlier = storage_of(main_path);
  // An earlier output may be replaced by its own successor. Two such merges at once would lose one's rows.
  std::error_code absent;
  const bool is_in_place = earlier && std::filesystem::equivalent(main_path, request.out, absent);
  refuse_loss(request, earlier, is_in_place);
  Storage storage = earlier.value_or(Storage{.merges = 0});
  if (request.is_numeric) storage.order = Order::numbers;
  if (!request.format.column.empty()) storage.column = request.format.column;
  storage.is_binary = request.is_binary.value_or(storage.is_binary);
  ++storage.merges;
  request.format.column = storage.column;
  std::optional<LockFile> lock;
  if (is_in_place && !lock.emplace(request.out / ".breakeven-merge.lock").is_held())
    throw InputError(main_path + ": another command is merging into it; try again when that has ended");
  const OutputRules rules = merge_rules();
  for (const std::string& name : rules.names)
    refuse_joining(request.out / name, Names(request.files.begin() + (is_in_place ? 1 : 0), request.files.end()));
  OutputFolder folder(request.out, rules);
  datasets::require_readable(request.files);

  JobProgress progress([&] { return size_on_disk(request.files); });
  Names notes;
  // One reader takes all files, so that the deltas are read by the first table's rules.
  datasets::ColumnReader reader(request.format, request.threads, notes);
  const std::span files(request.files);
  StoredColumn main;
  Encoder main_values(request.threads);
  Encoder delta_values(request.threads);
  if (!earlier) encode_files(files.first(1), request, storage.order, reader, notes, main_values);
  // Parts of this run on one thread, so the deltas are read meanwhile.
  Background sorter(request.threads);
  sorter.start([&] {
    main =
        earlier ? read_in_order(main_path, storage.order, request.threads) : sorted_column(main_values, storage.order);
  });
  encode_files(files.subspan(1), request, storage.order, reader, notes, delta_values);
  StoredColumn delta = sorted_column(delta_values, storage.order);
  sorter.wait();
  tell(notes);

  progress.begin("Merging");
  MergedDictionary merged = merge(main.dictionary, delta.dictionary, storage.order);
  const auto engine = request.make_engine(main.references.size());
  const auto recode_in_place = [&](HostArray<std::uint32_t>& references, const std::vector<std::uint32_t>& map) {
    engine->set_map(map);
    engine->recode({references.data(), references.size()}, {references.data(), references.size()});
  };
  std::vector<std::uint32_t> main_map = composed_map(main, merged.main_map);
  try {
    recode_in_place(main.references, main_map);
  } catch (const ReferenceError& error) {
    throw InputError(
        fmt::format("{}: it is damaged: row {} refers to no value of its dictionary", main_path, error.position() + 1));
  }
  recode_in_place(delta.references, composed_map(delta, merged.delta_map));
  if (earlier) merged.main_map = std::move(main_map);  // it starts from the references that the user has

  progress.begin("Writing");
  write_merged(folder, storage, merged, main.references, delta.references, request.threads);
  folder.commit();
  return fmt::format("{} + {} rows, {} distinct values ({} new),", main.references.size(), delta.references.size(),
                     merged.dictionary.size(), merged.dictionary.size() - main.dictionary.size());
}

}  // namespace breakeven::recode

#include "impls/recode/bench/data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <numeric>

#include "datasets/catalogue/cache.hpp"
#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "datasets/formats/raw_words.hpp"
#include "datasets/formats/tables/value_column.hpp"
#include "datasets/generate/zipf.hpp"
#include "datasets/io/decompress.hpp"
#include "datasets/io/head.hpp"
#include "datasets/io/input.hpp"
#include "harness/os/files.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/tool/notes.hpp"
#include "impls/recode/core/backends.hpp"
#include "impls/recode/core/packing.hpp"
#include "impls/recode/merge.hpp"

namespace breakeven::recode {
namespace {

using Words = std::span<const std::uint32_t>;

constexpr std::size_t piece = std::size_t{1} << 18;

/// Returns how many references of a user's column the case takes, or zero if it takes all.
std::size_t head_references(const Case& c) { return divide_up(c.count(head_axis_name), sizeof(std::uint32_t)); }

std::size_t generated_entries(const Case& c) {
  return std::min<std::size_t>(c.count("map") / sizeof(std::uint32_t), std::size_t{1} << bits_of(c));
}

/// Returns a step that is coprime to `size` and near its golden section, so that neighbours land far apart.
std::uint64_t scatter_step(std::uint64_t size) {
  std::uint64_t step = size * 618 / 1000 + 1;
  while (std::gcd(step, size) != 1) ++step;
  return step;
}

template <class ValueAt>
HostBuffer fill(std::size_t size, int bits, const ValueAt& value_at) {
  HostBuffer buffer(packed_words(size, bits) * sizeof(std::uint32_t));
  const Destination column{buffer.as<std::uint32_t>().data(), size, bits};
  parallel_for(size, piece, [&](std::size_t first, std::size_t count) {
    BitWriter writer(column.from(first).words, bits);
    for (std::size_t i = first; i < first + count; ++i) writer.put(static_cast<std::uint32_t>(value_at(i)));
    writer.finish();
  });
  return buffer;
}

/// The map is a permutation, cut to the output's width, so that a look-up in the wrong entry gives a wrong value.
HostBuffer generate_map(std::size_t entries, int out_bits, CounterRandom random) {
  const std::uint64_t step = scatter_step(entries);
  const std::uint64_t offset = random.below(entries, 0);
  return fill(entries, 32, [&](std::size_t i) { return (i * step + offset) % entries & largest_value(out_bits); });
}

void generate(const Case& c, CounterRandom random, ColumnData& data) {
  const std::size_t entries = generated_entries(c);
  data.size = c.count("column") / sizeof(std::uint32_t);
  data.map = generate_map(entries, data.out_bits, random.fork(0));
  random = random.fork(1);
  if (c.number("skew") == 0) {
    data.source = fill(data.size, data.bits, [&](std::size_t i) { return random.below(entries, i); });
    return;
  }
  // A dictionary is sorted by value, so its common entries lie anywhere.
  const datasets::Zipf rank_at(entries, c.number("skew"), random);
  const std::uint64_t step = scatter_step(entries);
  data.source = fill(data.size, data.bits, [&](std::size_t i) { return rank_at(i) * step % entries; });
}

/// Merges the last tenth of the rows into the rest, as a delta. Gives the map's size, the map and the references,
/// in one piece that can be cached.
std::string merge_last_tenth(std::span<const std::string_view> rows) {
  const EncodedColumn main = encode(rows.first(rows.size() - rows.size() / 10));
  const MergedDictionary merged = merge(main.dictionary, encode(rows.last(rows.size() / 10)).dictionary);
  const auto entries = static_cast<std::uint32_t>(merged.main_map.size());
  std::string bytes;
  for (const Words part : {Words(&entries, 1), Words(merged.main_map), Words(main.references)}) {
    bytes.append(reinterpret_cast<const char*>(part.data()), part.size_bytes());
  }
  return bytes;
}

/// Does the same for the first `most` values of a column.
std::string merge_last_tenth(datasets::ColumnReader& reader, datasets::TextReader text, Names& notes,
                             std::size_t most = SIZE_MAX) {
  std::deque<std::string> texts;
  std::vector<std::string_view> rows;
  datasets::read_values(reader, std::move(text), notes, [&](std::span<const datasets::ParsedBlock> blocks) {
    for (const datasets::ParsedBlock& block : blocks) {
      std::string_view joined = texts.emplace_back(fmt::to_string(fmt::join(block.values, "")));
      for (const std::string_view value : block.values) {
        rows.push_back(std::exchange(joined, joined.substr(value.size())).substr(0, value.size()));
        if (rows.size() == most) throw datasets::Enough();
      }
    }
  });
  return merge_last_tenth(rows);
}

std::string merge_wikispeedia() {
  const datasets::RealSet& set = datasets::real_set("wikispeedia");
  return datasets::Cache().fetch("recode " + set.checksum, [&] {
    auto files = set.read([](const std::string& name) { return name == "links.tsv"; });
    Names notes;
    datasets::ColumnReader reader({.column = "2"}, 1, notes);
    datasets::TextReader text(datasets::stream_of(std::move(files.at("links.tsv")), "links.tsv"), {}, notes);
    return merge_last_tenth(reader, std::move(text), notes);
  });
}

std::string merge_user_text(const Case& c, const Context& context) {
  const datasets::InputFlags flags(datasets::InputFlags::Kind::column, c);
  const std::size_t wanted = head_references(c) + head_references(c) / 9;  // with the delta
  Names notes;
  datasets::ColumnReader reader(flags.column_format(), usable_threads(), notes);
  datasets::TextReader text = datasets::open_text(context.user_input, flags.encoding(), notes);
  std::string merged = merge_last_tenth(reader, std::move(text), notes, wanted > 0 ? wanted : SIZE_MAX);
  tell(notes);
  return merged;
}

void require_width(const Case& c, const char* axis, int bits, Words values) {
  if (values.empty()) throw InputError(c.dataset.base + ": the column has no rows");
  const auto needed = static_cast<int>(std::bit_width(*std::max_element(values.begin(), values.end())));
  if (needed > bits)
    throw InputError(fmt::format("{} needs {}={} or more, not {}", c.dataset.base, axis, needed, bits));
}

void repeat_references(const Case& c, Words references, ColumnData& data) {
  require_width(c, "bits", data.bits, references);
  data.size = references.size() * c.dataset.repeats;
  data.source = fill(data.size, data.bits, [&](std::size_t i) { return references[i % references.size()]; });
}

void load_merged(const Case& c, const std::string& merged, ColumnData& data) {
  const HostBuffer aligned = copy_of(bytes_of(merged));
  const Words words = aligned.as<const std::uint32_t>();
  const Words map = words.subspan(1, words.front());
  repeat_references(c, words.subspan(1 + map.size()), data);
  require_width(c, "out_bits", data.out_bits, map);
  data.map = copy_of(std::as_bytes(map));
}

void load_raw(const Case& c, const Context& context, ColumnData& data) {
  Names notes;
  const std::vector<std::uint32_t> references =
      datasets::RawWords(context.user_input, notes).read_up_to(head_references(c) > 0 ? head_references(c) : SIZE_MAX);
  tell(notes);
  repeat_references(c, references, data);
  const std::size_t entries = std::size_t{*std::max_element(references.begin(), references.end())} + 1;
  data.map = generate_map(entries, data.out_bits, CounterRandom(context.seed));
}

/// Runs the sequential loop on slices of the column, side by side.
HostBuffer reference_output(const ColumnData& data) {
  HostBuffer expected(packed_words(data.size, data.out_bits) * sizeof(std::uint32_t));
  const Source source{data.source.as<const std::uint32_t>().data(), data.size, data.bits};
  const Destination destination{expected.as<std::uint32_t>().data(), data.size, data.out_bits};
  const Map map = data.map.as<const std::uint32_t>();
  parallel_for(data.size, piece, [&](std::size_t first, std::size_t count) {
    const Fault fault = plain_loop(source.slice(first, count), destination.slice(first, count), map);
    if (fault != no_fault) throw ReferenceError(shifted(fault, first), map.size());
  });
  return expected;
}

}  // namespace

bool is_raw(const Context& context) { return datasets::format_extension(context.user_input) == ".u32"; }

int bits_of(const Case& c) { return static_cast<int>(c.count("bits")); }

int out_bits_of(const Case& c) { return c.count("out_bits") > 0 ? static_cast<int>(c.count("out_bits")) : bits_of(c); }

ColumnData load_column(const Case& c, const Context& context) {
  ColumnData data{.bits = bits_of(c), .out_bits = out_bits_of(c)};
  if (c.dataset.base == "generated") {
    generate(c, CounterRandom(context.seed), data);
  } else if (!c.dataset.is_user_input()) {
    load_merged(c, merge_wikispeedia(), data);
  } else if (is_raw(context)) {
    load_raw(c, context, data);
  } else {
    load_merged(c, datasets::load_for_case([&] { return merge_user_text(c, context); }), data);
  }
  data.expected = reference_output(data);
  return data;
}

ColumnForecast forecast_column(const Case& c, const Context& context) {
  if (c.dataset.base == "generated") return {c.number("column") / 4, 4 * static_cast<double>(generated_entries(c)), 0};
  const auto repeats = static_cast<double>(c.dataset.repeats);
  if (!c.dataset.is_user_input()) return {108e3 * repeats, 16e3, 100e6};

  // Text is taken to have a row in every 16 bytes, and a distinct value in every eighth row.
  const double bytes = size_on_disk(context.user_input, c.number(head_axis_name) * (is_raw(context) ? 1 : 4));
  return is_raw(context) ? ColumnForecast{bytes / 4 * repeats, bytes / 8, 0}
                         : ColumnForecast{bytes / 16 * repeats, bytes / 32, 3 * bytes};
}

}  // namespace breakeven::recode

#include "impls/bzip2/bench/data.hpp"

#include <cstring>

#include "datasets/catalogue/catalogue.hpp"
#include "datasets/generate/xml_documents.hpp"
#include "datasets/io/byte_stream.hpp"
#include "datasets/io/bzip2_writer.hpp"
#include "harness/os/files.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/bzip2/bench/libbz2.hpp"
#include "impls/bzip2/bzip2.hpp"

namespace breakeven::bzip2 {
namespace {

constexpr int usual_level = 9;
/// By how much prose shrinks.
constexpr double usual_ratio = 4;

struct RealFile {
  std::string name;
  const char* file_start;
  const char* help;
  double text_bytes;

  const datasets::RealSet& set() const { return datasets::real_set(name.substr(0, name.find('/'))); }
};

const std::vector<RealFile> real_files{
    {"wikipedia-dumps/enwiki", "enwiki", "206 pages of English Wikipedia, 6 MB from 1.7", 6.1e6},
    {"wikipedia-dumps/elwikivoyage", "sample-pages", "2,040 pages of Greek Wikivoyage, 10 MB from 1.7", 10.3e6},
    {"xml-shapes/osm", "osm/", "an extract of OpenStreetMap, 3.4 MB, compressed here", 3.4e6}};

const RealFile* real_file_of(const Case& c) {
  const auto found = std::ranges::find(real_files, c.dataset.base, &RealFile::name);
  return found == real_files.end() ? nullptr : &*found;
}

struct Unrepeated {
  std::string file;
  std::string text;
};

Unrepeated from_text(std::string text, int level) { return {datasets::bzip2_file(text, level), std::move(text)}; }

Unrepeated generated(const Case& c, const Context& context) {
  const CounterRandom random(context.seed);
  const std::size_t size = c.count("size");
  std::string text;
  if (c.dataset.base == "noise") {
    for (std::size_t i = 0; i < size; ++i) text += static_cast<char>(random(i));
  } else {
    constexpr std::size_t page_bytes = 4096;
    const auto shape = parse_enum<datasets::XmlShape>("data set", c.dataset.base, datasets::xml_shape_names);
    text = join(datasets::generate_xml(shape, size, page_bytes, random), "");
  }
  return from_text(std::move(text), static_cast<int>(c.count("level")));
}

Unrepeated real(const RealFile& real_file) {
  auto files = real_file.set().read([&](const std::string& name) { return name.starts_with(real_file.file_start); });
  auto& [name, bytes] = *files.begin();
  if (!name.ends_with(".bz2")) return from_text(std::move(bytes), usual_level);
  return {bytes, libbz2::decompress(bytes_of(bytes))};
}

Unrepeated users(const Case& c, const std::string& path) try {
  std::string file = datasets::open_bytes(path)->read_all();
  const std::size_t head = c.count(head_axis_name);
  if (head == 0) {
    make_engine({.backend = Backend::omp})->decompress(bytes_of(file));  // its refusal names the place and the cause
    return {file, libbz2::decompress(bytes_of(file))};
  }
  // A file cannot be cut just anywhere, so the start of its text is compressed again.
  std::string text(head, '\0');
  text.resize(libbz2::Streams(bytes_of(file)).read(text));
  return from_text(std::move(text), usual_level);
} catch (const Damage& damage) {
  throw InputError(path + ": " + damage.what());
}

}  // namespace

std::vector<Dataset> data_sets() {
  std::vector<Dataset> sets{{.name = "mediawiki", .help = "a generated export of a wiki", .generated = true},
                            {.name = "attributes", .help = "a generated log, nearly all attributes", .generated = true},
                            {.name = "noise", .help = "random bytes, which do not shrink", .generated = true}};
  for (const RealFile& file : real_files) sets.push_back({file.name, file.help, file.set().obstacle()});
  return sets;
}

Compressed load_compressed(const Case& c, const Context& context) {
  const RealFile* real_file = real_file_of(c);
  Unrepeated once = real_file != nullptr        ? real(*real_file)
                    : c.dataset.is_user_input() ? users(c, context.user_input)
                                                : generated(c, context);
  if (once.text.empty()) throw InputError(context.user_input.string() + ": it holds no text");
  HostBuffer file(once.file.size() * c.dataset.repeats);
  parallel_for(file.size(), once.file.size(),
               [&](std::size_t first, std::size_t size) { std::memcpy(file.data() + first, once.file.data(), size); });
  return {std::move(file), std::move(once.text), c.dataset.repeats};
}

double forecast_text_bytes(const Case& c, const Context& context) {
  const RealFile* real_file = real_file_of(c);
  const double once = real_file != nullptr ? real_file->text_bytes
                      : c.dataset.is_user_input()
                          ? usual_ratio * size_on_disk(context.user_input, c.number(head_axis_name) / usual_ratio)
                          : c.number("size");
  return once * static_cast<double>(c.dataset.repeats);
}

}  // namespace breakeven::bzip2

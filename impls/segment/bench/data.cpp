#include "impls/segment/bench/data.hpp"

#include <utf8proc.h>

#include <cstring>

#include "datasets/catalogue/cache.hpp"
#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "datasets/formats/texts.hpp"
#include "datasets/generate/chinese.hpp"
#include "datasets/io/head.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/utf8.hpp"
#include "harness/tool/notes.hpp"
#include "impls/segment/compiler.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t papers_words = 160000;
/// Uneven texts span this many doublings of the size, and each is half as common as the one before.
constexpr int doublings = 12;
constexpr std::string_view endless_character = "哈";

struct RealList {
  const char* name;
  const char* set;
  const char* file_start;
};
constexpr std::array<RealList, 5> real_lists{{{"friso", "chinese-wordlists", "friso/"},
                                              {"ik", "chinese-wordlists", "ik/"},
                                              {"jieba", "chinese-wordlists", "jieba/"},
                                              {"all", "chinese-wordlists", ""},
                                              {"pku", "icwb2-pku", "gold/pku_training_words.utf8"}}};

std::string dictionary_name(const Case& c) {
  if (c.word("dictionary") != "auto") return c.word("dictionary");
  if (c.dataset.base == "generated" || c.dataset.base == "endless") return "generated";
  return c.dataset.base == "icwb2-pku" ? "pku" : "friso";
}

const RealList* real_list(const std::string& name) {
  const auto* const found =
      std::find_if(real_lists.begin(), real_lists.end(), [&](RealList list) { return list.name == name; });
  return found == real_lists.end() ? nullptr : found;
}

/// Returns the texts of a set's files, in the order of their names. In the cache, a zero byte ends each text.
Names real_files(const std::string& name, const std::string& start) {
  const datasets::RealSet& set = datasets::real_set(name);
  Names files =
      split(datasets::Cache().fetch("segment " + set.checksum + start,
                                    [&] {
                                      std::string all;
                                      for (const auto& file :
                                           set.read([&](const std::string& path) { return path.starts_with(start); }))
                                        all.append(file.second).push_back('\0');
                                      return all;
                                    }),
            '\0');
  files.pop_back();
  return files;
}

std::vector<datasets::WordList> load_lists(const Case& c, CounterRandom random) {
  const std::string name = dictionary_name(c);
  const std::size_t wanted = c.count("words");
  if (name == "generated") return {{name, datasets::chinese_words(wanted > 0 ? wanted : papers_words, random)}};
  std::vector<datasets::WordList> lists;
  if (const RealList* real = real_list(name)) {
    for (std::string& text : real_files(real->set, real->file_start))
      lists.push_back({name, datasets::real_set(real->set).text_of(real->file_start, std::move(text))});
  } else if (std::error_code absent; std::filesystem::exists(name, absent)) {
    Names notes;
    lists = datasets::load_for_case(
        [&] { return datasets::read_word_lists({name}, c.word("dictionary_encoding"), notes); });
    tell(notes);
  } else {
    throw InputError("dictionary takes auto, generated, friso, ik, jieba, all, pku or a file, and there is no " + name);
  }
  if (wanted == 0) return lists;
  const Dictionary whole(datasets::words_in(lists, Compiler::word_of_entry).words);
  if (wanted > whole.size()) throw InputError("words: " + name + " has only " + std::to_string(whole.size()));
  datasets::WordList sample{.name = name, .is_exact = true};
  for (std::size_t i = 0; i < wanted; ++i) sample.text.append(whole[i * whole.size() / wanted]).push_back('\n');
  return {sample};
}

std::vector<std::size_t> text_sizes(const Case& c, CounterRandom random) {
  std::vector<std::size_t> sizes;
  for (std::size_t left = c.count("corpus"); left > 0; left -= sizes.back()) {
    const std::size_t scaled = c.count("text") << std::min(std::countr_zero(random(sizes.size())), doublings);
    const std::size_t size = c.word("lengths") == "even" ? c.count("text") : scaled * 2 / (doublings + 2);
    sizes.push_back(std::clamp<std::size_t>(size, 1, left));
  }
  return sizes;
}

/// A text ends between two characters, and leaves a byte for the line end that every text gets.
Names cut_to_sizes(const std::string& whole, const std::vector<std::size_t>& sizes) {
  Names texts;
  std::size_t at = 0;
  for (const std::size_t size : sizes) {
    std::string& text = texts.emplace_back();
    for (; text.size() + 1 < size || is_continuation(whole[at]); at = (at + 1) % whole.size()) text += whole[at];
  }
  return texts;
}

Names generate(const Case& c, const Dictionary& dictionary, CounterRandom random) {
  const std::vector<std::size_t> sizes = text_sizes(c, random);
  std::vector<std::string_view> words;
  words.reserve(dictionary.size());
  for (std::size_t i = 0; i < dictionary.size(); ++i) words.push_back(dictionary[i]);
  const datasets::ChineseProse prose(std::move(words), random.fork(0));
  Names texts(sizes.size());
  parallel_for(texts.size(), 4, [&](std::size_t first, std::size_t count) {
    for (std::size_t t = first; t < first + count; ++t) prose.append(t, sizes[t], texts[t]);
  });
  return texts;
}

Names read_texts(const Case& c, const Context& context, const Dictionary& dictionary) {
  const CounterRandom random = CounterRandom(context.seed).fork(1);
  if (c.dataset.base == "generated") return generate(c, dictionary, random);
  if (c.dataset.base == "chinese-laws/cut")
    return cut_to_sizes(join(real_files("chinese-laws", ""), ""), text_sizes(c, random));
  if (c.dataset.base == "chinese-laws") return real_files(c.dataset.base, "");
  if (c.dataset.base == "icwb2-pku") return split(real_files(c.dataset.base, "testing/pku_test.utf8").at(0), '\n');
  Names texts;
  if (c.dataset.base == "endless") {
    for (texts.emplace_back(); texts[0].size() < c.count("corpus");) texts[0] += endless_character;
    return texts;
  }
  datasets::TextHead head(c.count(head_axis_name));
  const auto keep = [&](std::string_view text) {
    texts.back().append(head.take(text));
    if (head.is_full()) throw datasets::Enough();
  };
  tell(datasets::load_for_case([&] {
    const datasets::InputFlags flags(datasets::InputFlags::Kind::text, c);
    return datasets::stream_texts({context.user_input}, flags.encoding(),
                                  {.open = [&](const std::string&) { texts.emplace_back(); }, .take = keep});
  }));
  if (std::all_of(texts.begin(), texts.end(), [](const std::string& text) { return text.empty(); }))
    throw InputError(context.user_input.string() + ": it holds no text");
  return texts;
}

void keep_letters_and_numbers(std::string& text) {
  std::size_t kept = 0;
  for (Cursor cursor{text.data(), text.size(), 0}; cursor.at < text.size();) {
    const std::size_t start = cursor.at;
    const char kind = *utf8proc_category_string(static_cast<utf8proc_int32_t>(cursor.next()));
    for (std::size_t i = start; (kind == 'L' || kind == 'N') && i < cursor.at; ++i) text[kept++] = text[i];
  }
  text.resize(kept);
}

}  // namespace

TextData load_texts(const Case& c, const Context& context) {
  std::vector<datasets::WordList> lists = load_lists(c, CounterRandom(context.seed).fork(0));
  if (c.dataset.base == "endless")
    lists.push_back({"endless", std::string(endless_character).append(endless_character)});
  const datasets::DictionaryWords found = datasets::words_in(lists, Compiler::word_of_entry);
  const Dictionary dictionary(found.words);
  tell(found.notes);
  Names texts = read_texts(c, context, dictionary);
  const bool strips = c.word("punctuation") == "off";
  parallel_for(texts.size(), 1, [&](std::size_t t, std::size_t) {
    if (strips) keep_letters_and_numbers(texts[t]);
    if (!texts[t].ends_with('\n')) texts[t].push_back('\n');
  });

  std::vector<std::uint64_t> ends;
  for (std::size_t t = 0, end = 0; t < texts.size() * c.dataset.repeats; ++t)
    ends.push_back(end += texts[t % texts.size()].size());
  HostBuffer joined(ends.back());
  parallel_for(ends.size(), 16, [&](std::size_t first, std::size_t count) {
    for (std::size_t t = first; t < first + count; ++t) {
      const std::string& text = texts[t % texts.size()];
      std::memcpy(joined.data() + ends[t] - text.size(), text.data(), text.size());
    }
  });
  return {std::move(lists), dictionary, std::move(joined), std::move(ends), c.dataset.repeats};
}

std::string dictionary_obstacle(const Case& c) {
  const RealList* real = real_list(dictionary_name(c));
  const std::string obstacle = real != nullptr ? datasets::real_set(real->set).obstacle() : "";
  return !obstacle.empty() && c.dataset.is_user_input() ? obstacle + ", or --set dictionary=FILE" : obstacle;
}

double forecast_bytes(const Case& c, const Context& context) {
  const double once = c.dataset.is_user_input()          ? size_on_disk(context.user_input, c.number(head_axis_name))
                      : c.dataset.base == "chinese-laws" ? 18.6e6
                      : c.dataset.base == "icwb2-pku"    ? 0.5e6
                                                         : c.number("corpus");
  return once * static_cast<double>(c.dataset.repeats);
}

}  // namespace breakeven::segment

#include "tests/impls/recode/properties.hpp"

#include <boost/test/unit_test.hpp>
#include <sstream>

#include "harness/runtime/random.hpp"

namespace breakeven::recode::properties {
namespace {

constexpr std::uint32_t guard_word = 0xa5a5a5a5;

void put_bits(std::uint32_t* words, std::size_t position, int bits, std::uint32_t value) {
  if (bits == 32) words[position] = value;
  for (int bit = 0; bits < 32 && bit < bits; ++bit) {
    const std::size_t at = position * bits + bit;
    words[at / 32] = (words[at / 32] & ~(1U << at % 32)) | ((value >> bit & 1U) << at % 32);
  }
}

/// A problem laid out in one stretch of memory, with guard words around the columns and in the source's spare bits.
struct Layout {
  explicit Layout(const Problem& problem) : random(problem.seed) {
    const std::size_t words = (problem.size * problem.bits + 31) / 32;
    const std::size_t out_words = (problem.size * problem.out_bits + 31) / 32;
    memory.assign(words + out_words + 128, guard_word);
    const auto place = [&](std::size_t least, std::uint64_t use) {
      const std::size_t to_line = -reinterpret_cast<std::uintptr_t>(&memory[least]) % 64 / 4;
      return &memory[least + (problem.aligned ? to_line : random.fork(use).below(16, 0))];
    };
    input = place(16, 0);
    source = {input, problem.size, problem.bits};
    destination = {problem.in_place ? input : place(words + 64, 1), problem.size, problem.out_bits};

    for (std::size_t i = 0; i < problem.entries; ++i) map.push_back(random.fork(2).below(1ULL << problem.out_bits, i));
    const std::size_t reachable = std::min<std::size_t>(problem.entries, 1ULL << problem.bits);
    Words output(out_words, 0);
    for (std::size_t i = 0; i < problem.size; ++i) {
      const std::uint32_t reference = i % 97 == 0 ? reachable - 1 : random.below(reachable, i);
      put_bits(input, i, problem.bits, reference);
      put_bits(output.data(), i, problem.out_bits, map[reference]);
    }
    expected = memory;
    std::copy(output.begin(), output.end(), expected.begin() + (destination.words - memory.data()));
  }

  CounterRandom random;
  Words map;
  Words memory;
  Words expected;
  std::uint32_t* input;
  Source source;
  Destination destination;
};

std::string describe(const Problem& problem) {
  std::ostringstream text;
  text << "seed " << problem.seed << ", " << problem.size << " references, " << problem.entries << " entries, "
       << problem.bits << " to " << problem.out_bits << " bits" << (problem.in_place ? ", in place" : "");
  return text.str();
}

std::string error_of(const Recoder& recoder, Layout& layout) {
  try {
    recoder(layout.map, layout.source, layout.destination, layout.memory);
  } catch (const ReferenceError& error) {
    return error.what();
  }
  return "no error";
}

void check_both(const Recoder& recoder, const Problem& problem) {
  check_fault(recoder, problem);
  check_problem(recoder, problem);
}

}  // namespace

Recoder on_host(Engine& engine) {
  return [&engine](Map map, Source source, Destination destination, Words& /*memory*/) {
    engine.set_map(map);
    engine.recode(source, destination);
  };
}

void check_problem(const Recoder& recoder, const Problem& problem) {
  Layout layout(problem);
  recoder(layout.map, layout.source, layout.destination, layout.memory);
  BOOST_TEST((layout.memory == layout.expected), describe(problem));
}

void check_fault(const Recoder& recoder, const Problem& problem) {
  if (problem.size == 0 || problem.entries >= 1ULL << problem.bits) return;
  for (const bool too_wide : {false, true}) {
    if (too_wide && problem.out_bits == 32) continue;
    Layout layout(problem);
    const std::size_t first = layout.random.fork(3).below(problem.size, 0);
    const auto just_outside = static_cast<std::uint32_t>(problem.entries);
    const auto far_outside = static_cast<std::uint32_t>((1ULL << problem.bits) - 1);
    if (too_wide) layout.map.push_back(1U << problem.out_bits);
    put_bits(layout.input, problem.size - 1, problem.bits, far_outside);
    put_bits(layout.input, first, problem.bits, too_wide || problem.seed % 2 == 0 ? just_outside : far_outside);

    const std::string error = error_of(recoder, layout);
    const std::string expected = "position " + std::to_string(first) + (too_wide ? " maps to" : " is out of range");
    BOOST_TEST(error.find(expected) != std::string::npos, describe(problem) << ": " << error << ", not " << expected);
  }
}

void check_unpacked(const Recoder& recoder) {
  std::uint64_t seed = 0;
  for (const std::size_t size : {0, 1, 3, 4, 15, 16, 17, 100, 1023, 8192, 8197, 70'001}) {
    for (const std::size_t entries : {1, 4, 16, 17, 1000, 45'000}) {
      ++seed;
      check_both(recoder,
                 {.seed = seed, .size = size, .entries = entries, .in_place = seed % 5 < 2, .aligned = seed % 7 < 4});
    }
  }
}

void check_packed(const Recoder& recoder) {
  for (std::uint64_t seed = 0; seed < 96; ++seed) {
    const CounterRandom random = CounterRandom(seed).fork(9);
    const int bits = static_cast<int>(seed % 32) + 1;
    const int out_bits = seed < 32 ? bits : static_cast<int>(random.below(32, 0)) + 1;
    const std::array<std::size_t, 4> sizes{random.below(70, 1), 2048, 1000 + random.below(5000, 2), 40'000 + seed};
    check_both(recoder, {.seed = seed,
                         .size = sizes.at(random.below(4, 3)),
                         .entries = 1 + random.below(1ULL << std::min(bits, 12), 4),
                         .bits = bits,
                         .out_bits = out_bits,
                         .in_place = seed < 32 && seed % 2 == 0,
                         .aligned = seed % 3 == 0});
  }
}

void check_every_pair_of_widths(const Recoder& recoder) {
  for (int bits = 1; bits <= 32; ++bits) {
    for (int out_bits = 1; out_bits <= 32; ++out_bits) {
      const auto seed = static_cast<std::uint64_t>(bits) * 32 + out_bits;
      check_problem(recoder, {.seed = seed, .size = 1100, .entries = 300, .bits = bits, .out_bits = out_bits});
    }
    // Sets the highest input bits that a small map can; wider ones are set by the planted faults.
    check_problem(recoder, {.seed = 1, .size = 1100, .entries = 1ULL << std::min(bits, 17), .bits = bits});
  }
}

}  // namespace breakeven::recode::properties

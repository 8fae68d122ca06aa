#pragma once

#include <array>
#include <functional>

#include "impls/tfidf/corpus.hpp"
#include "python/native/calls.hpp"

namespace breakeven::python {

/// A text where Python or Arrow keeps it.
struct Text {
  const void* data;
  std::uint64_t size : 61;  ///< in units
  /// The bytes of each code point of a Python string, or 0 if the units are bytes of UTF-8.
  std::uint64_t width : 3;
};

/// Views of texts, which keeps their owners alive. It never changes, so it can be read without the GIL.
class Texts {
 public:
  /// Throws a TypeError if an item is no string.
  static Texts of_strings(nb::tuple strings);
  /// Takes the buffers of an Arrow array of strings, or of string views. Throws an InputError if they do not fit.
  template <class Offset>
  static Texts of_offsets(const Input<Offset>& offsets, Input<std::uint8_t> data);
  static Texts of_views(Input<std::uint8_t> views, std::vector<Input<std::uint8_t>> buffers);

  std::span<const Text> all() const { return texts_; }
  /// Returns the sum of their sizes, which is at most that of their bytes in UTF-8.
  std::size_t units() const { return units_; }

 private:
  void add(Text text);

  std::vector<Text> texts_;
  std::size_t units_ = 0;
  nb::object strings_;
  std::vector<Input<std::uint8_t>> buffers_;
};

/// Hands texts to an engine as batches of UTF-8 in which each text ends with a separator. Texts that lie like that
/// already are read in place, and threads gather any others into a buffer. A GPU reads only pinned memory, so for it
/// all texts are gathered, and each batch while it works on the one before.
class Gatherer {
 public:
  struct Rules {
    /// Says whether a text that ends with this byte needs no line feed after it.
    bool (*is_separator)(char last);
    /// If set, it may rewrite each text that is gathered, while that is in the cache.
    void (*rewrite)(std::span<char> text) = nullptr;
  };

  struct Batch : tfidf::Corpus {
    bool is_rewritten = false;
  };

  Gatherer(Place place, Rules rules) : place_(place), rules_(rules) {}

  /// Calls `take` for one batch after another, whose offsets start at 0. For a GPU, it may do so on other threads.
  /// Call it without the GIL. Ctrl-C ends it.
  void for_each_batch(const Texts& texts, const std::function<void(Batch)>& take);

 private:
  struct Buffer {
    HostArray<char> text;
    HostArray<std::uint64_t> offsets;
  };

  bool can_stay_in_place(std::span<const Text> texts) const;
  static Batch view(std::span<const Text> texts, Buffer& buffer);
  Batch gather(std::span<const Text> texts, std::size_t units, Buffer& buffer, int threads) const;

  Place place_;
  Rules rules_;
  std::array<Buffer, 2> buffers_;
};

bool is_ascii_space(char byte);

}  // namespace breakeven::python

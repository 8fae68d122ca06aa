#include "python/native/texts.hpp"

#include <fmt/format.h>
#include <nanobind/stl/vector.h>
#include <utf8proc.h>

#include <cstring>
#include <numeric>
#include <optional>

#include "harness/runtime/error.hpp"
#include "harness/runtime/host/background.hpp"
#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::python {
namespace {

constexpr const char* damaged_array = "the Arrow array is damaged: a string lies outside its buffer";

/// Calls `visit` with the span of a Python string's code points, or of the bytes of UTF-8, whose type is char.
template <class Visit>
auto with_units(Text text, const Visit& visit) {
  const std::size_t size = text.size;
  if (text.width == 1) return visit(std::span(static_cast<const Py_UCS1*>(text.data), size));
  if (text.width == 2) return visit(std::span(static_cast<const Py_UCS2*>(text.data), size));
  if (text.width == 4) return visit(std::span(static_cast<const Py_UCS4*>(text.data), size));
  return visit(std::span(static_cast<const char*>(text.data), size));
}

std::size_t utf8_size(std::span<const char> bytes) { return bytes.size(); }

template <class Unit>
std::size_t utf8_size(std::span<const Unit> codes) {
  // Sums that are as narrow as the units fill whole vectors. A block's sum is at most 3 x 64, which fits a byte.
  constexpr std::size_t block = 64;
  const auto extra_bytes = [](std::span<const Unit> some) {
    Unit extra = 0;
    for (const Unit code : some) extra += Unit{code > 0x7f} + Unit{code >> 11 != 0} + Unit{code >> 16 != 0};
    return extra;
  };
  std::size_t size = codes.size();
  for (; codes.size() >= block; codes = codes.subspan(block)) size += extra_bytes(codes.first(block));
  return size + extra_bytes(codes);
}

char* write_utf8(std::span<const char> bytes, char* out) { return std::ranges::copy(bytes, out).out; }

/// Python's own conversion needs the GIL, and keeps a copy in each string. A lone surrogate gets its three bytes.
template <class Unit>
char* write_utf8(std::span<const Unit> codes, char* out) {
  constexpr std::size_t block = 16;
  const auto write_each = [&](std::span<const Unit> some) {
    for (const Unit code : some) {
      if (code < 0x80) {
        *out++ = static_cast<char>(code);
      } else {
        out += utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), reinterpret_cast<utf8proc_uint8_t*>(out));
      }
    }
  };
  for (; codes.size() >= block; codes = codes.subspan(block)) {
    std::array<char, block> narrowed;
    Unit all = 0;
    for (std::size_t i = 0; i < block; ++i) {
      all |= codes[i];
      narrowed[i] = static_cast<char>(codes[i]);
    }
    if (all < 0x80) {
      out = std::ranges::copy(narrowed, out).out;
    } else {
      write_each(codes.first(block));
    }
  }
  write_each(codes);
  return out;
}

/// Returns the strings that lie end to end in `data`.
nb::list strings_of(const Input<std::int64_t>& offsets, Input<std::uint8_t> data) {
  const Texts texts = Texts::of_offsets(offsets, std::move(data));
  nb::list strings;
  for (const Text text : texts.all()) {
    strings.append(string_of({static_cast<const char*>(text.data), text.size}));
  }
  return strings;
}

}  // namespace

bool is_ascii_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

void Texts::add(Text text) {
  texts_.push_back(text);
  units_ += text.size;
}

Texts Texts::of_strings(nb::tuple strings) {
  Texts texts;
  texts.texts_.reserve(strings.size());
  for (const nb::handle item : strings) {
    PyObject* const string = item.ptr();
    if (!PyUnicode_Check(string))
      throw nb::type_error(fmt::format("a text must be a string, not {}", nb::inst_name(item).c_str()).c_str());
    // Before Python 3.12, this also completes a string that was made through the old interface.
    const Py_ssize_t size = PyUnicode_GetLength(string);
    if (size < 0) throw nb::python_error();
    const unsigned width = PyUnicode_IS_ASCII(string) ? 0 : PyUnicode_KIND(string);
    texts.add({PyUnicode_DATA(string), static_cast<std::uint64_t>(size), width});
  }
  texts.strings_ = std::move(strings);
  return texts;
}

template <class Offset>
Texts Texts::of_offsets(const Input<Offset>& offsets, Input<std::uint8_t> data) {
  Texts texts;
  texts.texts_.reserve(offsets.size());
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    const Offset first = offsets.data()[i - 1];
    const Offset end = offsets.data()[i];
    if (first < 0 || first > end || std::cmp_greater(end, data.size())) throw InputError(damaged_array);
    texts.add({data.data() + first, static_cast<std::uint64_t>(end - first), 0});
  }
  texts.buffers_.push_back(std::move(data));
  return texts;
}

Texts Texts::of_views(Input<std::uint8_t> views, std::vector<Input<std::uint8_t>> buffers) {
  /// A string of up to 12 bytes lies in the view itself, from `prefix` on.
  struct View {
    std::uint32_t size, prefix, buffer, offset;
  };
  constexpr std::size_t most_inline_bytes = 12;
  Texts texts;
  for (std::size_t at = 0; at + sizeof(View) <= views.size(); at += sizeof(View)) {
    View view{};
    std::memcpy(&view, views.data() + at, sizeof view);
    if (view.size <= most_inline_bytes) {
      texts.add({views.data() + at + offsetof(View, prefix), view.size, 0});
    } else if (view.buffer < buffers.size() && std::size_t{view.offset} + view.size <= buffers[view.buffer].size()) {
      texts.add({buffers[view.buffer].data() + view.offset, view.size, 0});
    } else {
      throw InputError(damaged_array);
    }
  }
  texts.buffers_ = std::move(buffers);
  texts.buffers_.push_back(std::move(views));
  return texts;
}

void Gatherer::for_each_batch(const Texts& texts, const std::function<void(Batch)>& take) {
  constexpr std::size_t units_a_thread = std::size_t{4} << 20;
  constexpr std::size_t units_a_gpu = std::size_t{128} << 20;
  const std::size_t most_units = place_.gpu >= 0 ? units_a_gpu : units_a_thread * place_.threads;
  // The thread that waits for the GPU keeps a core busy.
  const int threads = std::max(1, place_.threads - (place_.gpu >= 0 ? 1 : 0));
  const AtPlace at(place_);
  SignalCheck check_signals;
  std::size_t in_hand = 0;
  std::optional<Background> driver;
  for (std::span<const Text> rest = texts.all(); !rest.empty(); check_signals()) {
    std::size_t count = 0;
    std::size_t units = 0;
    while (count < rest.size() && units < most_units) units += rest[count++].size + 1;
    const std::span<const Text> some = rest.first(count);
    rest = rest.subspan(count);
    Buffer& buffer = buffers_.at(in_hand);
    const Batch batch = can_stay_in_place(some) ? view(some, buffer) : gather(some, units, buffer, threads);
    if (driver) driver->wait();
    if (place_.gpu < 0 || rest.empty()) {
      take(batch);
      continue;
    }
    if (!driver) driver.emplace(place_.threads);
    driver->start([this, &take, batch] {
      const AtPlace there(place_);
      take(batch);
    });
    in_hand = 1 - in_hand;
  }
}

bool Gatherer::can_stay_in_place(std::span<const Text> texts) const {
  if (place_.gpu >= 0) return false;
  const char* end = static_cast<const char*>(texts.front().data);
  return std::ranges::all_of(texts, [&](Text text) {
    if (text.width != 0 || text.data != end) return false;
    end += text.size;
    return text.size == 0 || rules_.is_separator(end[-1]);
  });
}

Gatherer::Batch Gatherer::view(std::span<const Text> texts, Buffer& buffer) {
  buffer.offsets.resize(texts.size() + 1);
  buffer.offsets[0] = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) buffer.offsets[i + 1] = buffer.offsets[i] + texts[i].size;
  return {{static_cast<const char*>(texts.front().data), buffer.offsets.data(), texts.size()}};
}

Gatherer::Batch Gatherer::gather(std::span<const Text> texts, std::size_t units, Buffer& buffer, int threads) const {
  constexpr std::size_t units_a_task = std::size_t{128} << 10;
  const std::size_t texts_a_task = divide_up(texts.size() * units_a_task, units);
  buffer.offsets.resize(texts.size() + 1);
  buffer.offsets[0] = 0;
  const auto measure = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i)
      buffer.offsets[i + 1] = with_units(texts[i], [](auto some) { return utf8_size(some); }) + 1;
  };
  parallel_for(texts.size(), texts_a_task, measure, threads);
  std::partial_sum(buffer.offsets.begin(), buffer.offsets.end(), buffer.offsets.begin());

  const std::size_t bytes = buffer.offsets[texts.size()];
  if (bytes > buffer.text.size()) {
    // The slack spares the next batches, which are about as large, from pinning again.
    buffer.text.resize(bytes + bytes / 8);
    if (place_.gpu >= 0) buffer.text.pin();
  }
  const auto write = [&](std::size_t first, std::size_t count) {
    char* const place = buffer.text.data() + buffer.offsets[first];
    const std::size_t size = buffer.offsets[first + count] - buffer.offsets[first];
    // A GPU reads the text from memory, so it is made in the cache and then stored past it. That spares a read of each
    // line, and the memory's speed is what limits the whole call.
    constexpr std::size_t most_cached_bytes = 4 * units_a_task;
    const bool streams = place_.gpu >= 0 && size <= most_cached_bytes;
    thread_local std::vector<char> cached;
    if (streams) cached.resize(most_cached_bytes);
    char* start = streams ? cached.data() : place;
    for (const Text text : texts.subspan(first, count)) {
      char* const end = with_units(text, [&](auto some) { return write_utf8(some, start); });
      *end = '\n';
      if (rules_.rewrite != nullptr) rules_.rewrite({start, end});
      start = end + 1;
    }
    if (streams) stream_copy(reinterpret_cast<std::byte*>(place), reinterpret_cast<std::byte*>(cached.data()), size);
  };
  parallel_for(texts.size(), texts_a_task, write, threads);
  return {{buffer.text.data(), buffer.offsets.data(), texts.size()}, rules_.rewrite != nullptr};
}

void bind_texts(nb::module_& module) {
  const auto exact = [](const char* name) { return nb::arg(name).noconvert(); };
  nb::class_<Texts>(module, "Texts")
      .def_static("of_strings", Texts::of_strings)
      .def_static("of_offsets", Texts::of_offsets<std::int32_t>, exact("offsets"), exact("data"))
      .def_static("of_offsets", Texts::of_offsets<std::int64_t>, exact("offsets"), exact("data"))
      .def_static("of_views", Texts::of_views)
      .def_prop_ro("units", &Texts::units)
      .def("__len__", [](const Texts& texts) { return texts.all().size(); });
  module.def("strings_of", strings_of);
}

}  // namespace breakeven::python

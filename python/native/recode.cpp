#include "impls/recode/recode.hpp"

#include "impls/recode/core/encoder.hpp"
#include "python/native/texts.hpp"

namespace breakeven::python {
namespace {

using Words = Input<std::uint32_t>;
using WritableWords = nb::ndarray<std::uint32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
/// PyTorch has few operations on unsigned numbers, so words on the GPU come as signed ones.
using GpuWords = GpuInput<std::int32_t>;
using WritableGpuWords = nb::ndarray<std::int32_t, nb::ndim<1>, nb::c_contig, nb::device::cuda>;

template <class Map, class Out>
void refuse_overlap(const Map& map, const Out& out) {
  const std::less<const void*> is_before;
  if (is_before(map.data(), out.data() + out.size()) && is_before(out.data(), map.data() + map.size()))
    throw InputError("out must not overlap the mapping");
}

/// Python gives it to one thread at a time.
class Recoder {
 public:
  explicit Recoder(Place place) {
    const recode::Options options{.backend = place.backend(), .threads = place.threads};
    engine_ = make_at(place, [&] { return recode::make_engine(options); });
  }

  void on_host(const Words& column, const Words& map, const WritableWords& out) {
    // Ctrl-C is looked for after each gibibyte.
    constexpr std::size_t most_references = std::size_t{1} << 28;
    if (column.size() != out.size()) throw InputError("the column and its output differ in size");
    refuse_overlap(map, out);
    const WithoutGil released;
    SignalCheck check_signals;
    engine_->set_map(span_of(map));
    for (std::size_t first = 0; first < column.size(); first += most_references, check_signals()) {
      const std::size_t count = std::min(most_references, column.size() - first);
      engine_->recode({column.data() + first, count}, {out.data() + first, count}, first);
    }
  }

  void on_gpu(const GpuWords& column, const GpuWords& map, const WritableGpuWords& out, std::uintptr_t stream) {
    auto& engine = dynamic_cast<recode::DeviceEngine&>(*engine_);
    refuse_overlap(map, out);
    const WithoutGil released;
    engine.use_map_on_device({reinterpret_cast<const std::uint32_t*>(map.data()), map.size()});
    engine.enqueue({reinterpret_cast<const std::uint32_t*>(column.data()), column.size()},
                   {reinterpret_cast<std::uint32_t*>(out.data()), out.size()}, stream_of(stream));
    engine.wait(stream_of(stream));
  }

 private:
  std::unique_ptr<recode::Engine> engine_;
};

/// Dictionary-encodes the strings of Arrow arrays, as one column.
class ColumnEncoder {
 public:
  explicit ColumnEncoder(int threads) : encoder_(threads), threads_(threads) {}

  void add(const Texts& texts) {
    constexpr std::size_t values_a_part = 4096;
    // The encoder sizes its table by the call before, which should not be much smaller.
    constexpr std::size_t least_values_a_call = 16 * values_a_part;
    const WithoutGil released;
    SignalCheck check_signals;
    std::vector<std::string_view> values;
    std::vector<recode::Encoder::Values> parts;
    for (std::span<const Text> rest = texts.all(); !rest.empty(); rest = rest.subspan(values.size())) {
      values.resize(std::min(rest.size(), std::max(least_values_a_call, 3 * encoder_.numbers.size())));
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (rest[i].width != 0) throw InputError("the values must come from an Arrow array");
        values[i] = {static_cast<const char*>(rest[i].data), rest[i].size};
      }
      parts.clear();
      for (std::size_t first = 0; first < values.size(); first += values_a_part)
        parts.emplace_back(&values[first], std::min(values_a_part, values.size() - first));
      encoder_.add(parts);
      check_signals();
    }
  }

  /// Returns the sorted dictionary's offsets and bytes, and each value's place in it.
  nb::tuple finish(bool is_numeric) {
    HostArray<std::int64_t> offsets;
    recode::Encoder::Sorted sorted = make_at({}, [&] {
      recode::Encoder::Sorted result = encoder_.sort(is_numeric ? recode::Order::numbers : recode::Order::bytes);
      offsets.resize(result.dictionary.size() + 1);
      offsets[0] = 0;
      for (std::size_t i = 0; i < result.dictionary.size(); ++i) {
        if (is_numeric && !recode::is_number_or_empty(result.dictionary[i]))
          throw InputError("the order is 'numbers', and a value is none: " + std::string(result.dictionary[i], 0, 40));
        offsets[i + 1] = offsets[i] + std::ssize(result.dictionary[i]);
      }
      const auto engine = recode::make_engine({.backend = Backend::omp, .threads = threads_});
      engine->set_map(result.map);
      HostArray<std::uint32_t>& numbers = encoder_.numbers;
      engine->recode({numbers.data(), numbers.size()}, {numbers.data(), numbers.size()});
      return result;
    });
    return nb::make_tuple(take_as_numpy<std::int64_t>(offsets), take_as_numpy<std::uint8_t>(sorted.text),
                          take_as_numpy<std::uint32_t>(encoder_.numbers));
  }

 private:
  recode::Encoder encoder_;
  int threads_;
};

}  // namespace

void bind_recode(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Recoder>(module, "Recoder")
      .def(nb::init<Place>())
      .def("on_host", &Recoder::on_host, "column"_a, "map"_a, "out"_a.noconvert())
      .def("on_gpu", &Recoder::on_gpu, "column"_a.noconvert(), "map"_a.noconvert(), "out"_a.noconvert(), "stream"_a);
  nb::class_<ColumnEncoder>(module, "ColumnEncoder")
      .def(nb::init<int>())
      .def("add", &ColumnEncoder::add)
      .def("finish", &ColumnEncoder::finish);
}

}  // namespace breakeven::python

#include "impls/xml/xml.hpp"

#include <nanobind/stl/string.h>

#include "impls/xml/decode.hpp"
#include "python/native/document.hpp"

namespace breakeven::python {
namespace {

/// Returns the whole text, in UTF-8.
HostArray<char> read_whole(Document& document, int threads, SignalCheck& check_signals) {
  constexpr std::size_t bytes_a_read = std::size_t{256} << 20;
  HostArray<char> text;
  if (const auto source = document.source(threads)) {
    text.resize(source->size);
    for (std::size_t at = 0; at < text.size(); at += bytes_a_read, check_signals())
      source->read(at, {&text[at], std::min(bytes_a_read, text.size() - at)});
  } else {
    document.feed()([&](std::string_view bytes) {
      text.append(bytes);
      check_signals();
    });
  }
  return text;
}

nb::object expanded_text(std::string_view expanded) { return nb::bytes(expanded.data(), expanded.size()); }

/// Python gives it to one thread at a time.
class TreeParser {
 public:
  TreeParser(Place place, bool checks)
      : threads_(place.threads), parser_(make_at(place, [&] {
          return xml::Parser({.backend = place.backend(), .threads = place.threads, .checks = checks});
        })) {}

  /// Returns the text, or None if that is the caller's own, the two arrays as bytes, and the greatest depth.
  nb::tuple parse(Document& document) {
    HostArray<char> own_text;
    xml::Tree* tree = nullptr;
    bool is_in_place = false;
    {
      const WithoutGil released;
      SignalCheck check_signals;
      document.open(threads_);
      document.naming_faults([&] {
        const std::optional<std::string_view> text = document.text_in_place();
        is_in_place = text.has_value();
        if (!is_in_place) own_text = read_whole(document, threads_, check_signals);
        tree = &parse_text(text.value_or(std::string_view(own_text.data(), own_text.size())), check_signals);
      });
    }
    const nb::object text = tree->summary.was_expanded ? expanded_text(std::exchange(tree->expanded, {}))
                            : is_in_place              ? nb::none()
                                                       : take_as_numpy<std::uint8_t>(own_text);
    return nb::make_tuple(text, take_as_numpy<std::uint8_t>(tree->elements),
                          take_as_numpy<std::uint8_t>(tree->attributes), tree->summary.max_depth);
  }

 private:
  /// A text that takes long goes piece by piece, which costs a copy of each, so that Ctrl-C can end it.
  xml::Tree& parse_text(std::string_view text, SignalCheck& check_signals) {
    constexpr std::size_t most_bytes_a_thread = std::size_t{512} << 20;
    if (text.size() <= most_bytes_a_thread * threads_) return parser_.parse(text);
    const auto read = [&](std::uint64_t offset, std::span<char> bytes) {
      check_signals();
      text.copy(bytes.data(), bytes.size(), offset);
    };
    return parser_.parse(xml::Source{text.size(), read});
  }

  int threads_;
  xml::Parser parser_;
};

/// The same for text on the GPU.
class GpuTreeParser {
 public:
  GpuTreeParser(Place place, bool checks)
      : gpu_(place.gpu), parser_(make_at(place, [&] { return xml::make_device_parser({.checks = checks}); })) {}

  /// The two arrays are views, which last until the next call. An empty one is None.
  nb::tuple parse(const GpuInput<std::uint8_t>& text, std::uintptr_t stream) {
    const xml::DeviceTree tree = make_at({}, [&] {
      return parser_->parse({reinterpret_cast<const char*>(text.data()), text.size()}, stream_of(stream));
    });
    return nb::make_tuple(tree.summary.was_expanded ? expanded_text(tree.expanded) : nb::none(), view_of(tree.elements),
                          view_of(tree.attributes), tree.summary.max_depth);
  }

 private:
  template <class T>
  nb::object view_of(std::span<T> array) const {
    if (array.empty()) return nb::none();
    return nb::ndarray<nb::array_api, std::uint8_t, nb::ndim<1>>(
               array.data(), {array.size_bytes()}, {}, {}, nb::dtype<std::uint8_t>(), nb::device::cuda::value, gpu_)
        .cast(nb::rv_policy::reference);
  }

  int gpu_;
  std::unique_ptr<xml::DeviceParser> parser_;
};

/// Resolves the references and white space of an attribute's value.
nb::bytes decode_value(const nb::bytes& raw) {
  std::string decoded;
  xml::Decoder{.keeps_unknown_entities = true}.append({raw.c_str(), raw.size()}, 0, xml::Span::value, decoded);
  return nb::bytes(decoded.data(), decoded.size());
}

}  // namespace

void bind_xml(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Document>(module, "Document")
      .def_static("of_path", Document::of_path)
      .def_static("of_bytes", Document::of_bytes)
      .def_static("of_reader", Document::of_reader);
  nb::class_<TreeParser>(module, "TreeParser").def(nb::init<Place, bool>()).def("parse", &TreeParser::parse);
  nb::class_<GpuTreeParser>(module, "GpuTreeParser")
      .def(nb::init<Place, bool>())
      .def("parse", &GpuTreeParser::parse, "text"_a.noconvert(), "stream"_a);
  module.def("decode_value", decode_value);
}

}  // namespace breakeven::python

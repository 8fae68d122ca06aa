// A document that is on the GPU already. The host fetches only its two ends.
#include "harness/runtime/cuda/scopes.hpp"
#include "impls/xml/core/document.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/cuda/tuned_pieces.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {
namespace {

class ResidentParser final : public DeviceParser {
 public:
  explicit ResidentParser(bool checks) : checks_(checks), host_parser_({.checks = checks}) {}

  DeviceTree parse(std::span<const char> text, cudaStream_t stream) override {
    const DeviceScope scope(device_);
    const DrainOnException drain(std::array{stream});
    const Source source = fetch_edges(text, stream);
    const Prolog prolog = read_prolog(source);
    if (prolog.needs_expanding()) return parse_on_host(source, stream);
    try {
      if (const auto summary = parse_body(text, source, prolog, stream)) return tree_of(*summary);
    } catch (const Fault& fault) {
      throw source.locate(fault);
    }
    parse_on_host(source, stream);
    throw std::logic_error("the GPU rejected a document that the host accepts");
  }

 private:
  /// The bytes at each end that are fetched at once. They usually hold the whole prolog and epilog.
  static constexpr std::size_t edge_bytes = 4096;

  /// Returns a Source that reads the two ends from a copy on the host, and anything else from the GPU.
  Source fetch_edges(std::span<const char> text, cudaStream_t stream) {
    const std::size_t edge = std::min(text.size(), edge_bytes);
    const std::size_t tail = text.size() - edge;
    char* edges = resize_pinned(edges_, 2 * edge);
    copy_edges(text, edge, edges, stream);
    synchronize(stream);
    return {text.size(), [=](std::uint64_t offset, std::span<char> bytes) {
              if (offset + bytes.size() <= edge || offset >= tail) {
                std::copy_n(edges + (offset >= tail ? edge + offset - tail : offset), bytes.size(), bytes.data());
              } else {
                source_on_gpu(text, stream).read(offset, bytes);
              }
            }};
  }

  std::optional<Summary> parse_body(std::span<const char> text, const Source& source, const Prolog& prolog,
                                    cudaStream_t stream) {
    Document document(prolog.root, prolog.rules(checks_));
    root_.restart();
    document.open({source.read_range(prolog.root, prolog.root_end), prolog.root}, root_);
    std::uint64_t epilog = prolog.root_end;
    std::optional<Outline> body;
    if (document.outline.starts.empty()) {
      upload(root_, stream);
    } else {
      if (prolog.root_end < text.size())
        body = parser_.parse(text.subspan(prolog.root_end), document.rules, document.outline, root_, arrays_, stream);
      if (!body || body->ends.size() != 1 || !body->starts.empty()) return std::nullopt;
      epilog = body->ends[0].offset;
    }
    const std::string rest = source.read_range(epilog, text.size());
    if (body) {
      name_unresolved(*body, {rest, epilog});
      if (!document.outline.append(*body)) return std::nullopt;
      document.rewind_to_epilog();
    }
    document.add_epilog({rest, epilog});
    return document.finish();
  }

  DeviceTree parse_on_host(const Source& source, cudaStream_t stream) {
    const Tree& tree = host_parser_.parse(source);
    upload(tree, stream);
    DeviceTree result = tree_of(tree.summary);
    result.expanded = tree.expanded;
    return result;
  }

  void upload(const Tree& tree, cudaStream_t stream) {
    arrays_.elements.assign(tree.elements.data(), tree.elements.size(), stream);
    arrays_.attributes.assign(tree.attributes.data(), tree.attributes.size(), stream);
    synchronize(stream);
  }

  DeviceTree tree_of(const Summary& summary) const {
    return {{arrays_.elements.data(), summary.elements}, {arrays_.attributes.data(), summary.attributes}, summary};
  }

  int device_ = current_device();
  bool checks_;
  PieceParser parser_;
  DeviceArrays arrays_;
  HostArray<char> edges_;
  Tree root_;
  Parser host_parser_;
};

}  // namespace

std::unique_ptr<DeviceParser> make_device_parser(const Options& options) {
  return std::make_unique<ResidentParser>(options.checks);
}

Tree download(const DeviceTree& tree, cudaStream_t stream) {
  Tree copy{.summary = tree.summary, .expanded = std::string(tree.expanded)};
  copy_async(extend(copy.elements, tree.elements.size()), tree.elements.data(), tree.elements.size_bytes(), stream);
  copy_async(extend(copy.attributes, tree.attributes.size()), tree.attributes.data(), tree.attributes.size_bytes(),
             stream);
  synchronize(stream);
  return copy;
}

}  // namespace breakeven::xml

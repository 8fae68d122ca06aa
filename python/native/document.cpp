#include "python/native/document.hpp"

#include "harness/os/input_workers.hpp"
#include "impls/xml/core/text_input.hpp"

namespace breakeven::python {
namespace {

class ViewStream final : public datasets::ByteStream {
 public:
  ViewStream(std::string_view bytes, std::string name) : ByteStream(std::move(name)), rest_(bytes) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    const std::size_t count = rest_.copy(bytes.data(), bytes.size());
    rest_.remove_prefix(count);
    return count;
  }

  std::string_view rest_;
};

class ReaderStream final : public datasets::ByteStream {
 public:
  ReaderStream(nb::handle read, std::string name) : ByteStream(std::move(name)), read_(read) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    const WithGil held;
    const nb::object answer = read_(bytes.size());
    if (!nb::isinstance<nb::bytes>(answer)) throw nb::type_error("the file must be opened in binary mode, as 'rb'");
    const auto given = nb::borrow<nb::bytes>(answer);
    if (given.size() > bytes.size()) throw InputError(name() + ": read() returned more bytes than it was asked for");
    std::copy_n(given.c_str(), given.size(), bytes.data());
    return given.size();
  }

  nb::handle read_;
};

}  // namespace

Document::Document(std::string name, std::string encoding)
    : name_(std::move(name)), encoding_{.name = std::move(encoding), .name_flag = "encoding=", .replace_flag = ""} {}

Document Document::of_path(const nb::bytes& path, std::string encoding) {
  return {{path.c_str(), path.size()}, std::move(encoding)};
}

Document Document::of_bytes(Input<std::uint8_t> bytes, std::string encoding) {
  Document document("the document", std::move(encoding));
  document.bytes_ = std::move(bytes);
  return document;
}

Document Document::of_reader(nb::callable read, std::string name, std::string encoding) {
  Document document(std::move(name), std::move(encoding));
  document.read_ = std::move(read);
  return document;
}

void Document::open(int threads) {
  input_workers.threads = threads;
  if (read_.is_valid()) {
    text_ = std::make_shared<datasets::SingleText>(std::make_unique<ReaderStream>(read_, name_), encoding_);
  } else if (bytes_.is_valid()) {
    auto stream = std::make_unique<ViewStream>(text_of(bytes_), name_);
    stream_of_bytes_ = stream.get();
    text_ = std::make_shared<datasets::SingleText>(std::move(stream), encoding_);
  } else {
    text_ = std::make_shared<datasets::SingleText>(name_, encoding_);
  }
}

std::optional<std::string_view> Document::text_in_place() try {
  if (stream_of_bytes_ == nullptr || text_->decoder.unchecked_utf8() != stream_of_bytes_) return std::nullopt;
  return text_of(bytes_);
} catch (const datasets::EncodingError& error) {
  throw xml::SyntaxError({}, error.what());
}

std::optional<xml::Source> Document::source(int threads) {
  if (const auto text = text_in_place()) return xml::source_of(*text);
  return xml::plain_source(*text_, threads);
}

xml::Feed Document::feed() { return xml::feed_of(*text_); }

void Document::naming_faults(const std::function<void()>& work) const {
  try {
    work();
  } catch (const xml::SyntaxError& error) {
    throw xml::error_in(*text_, error);
  }
}

}  // namespace breakeven::python

#include "impls/xml/expat_reader.hpp"

#include "impls/xml/errors.hpp"
#include "impls/xml/tag.hpp"

namespace breakeven::xml {
namespace {

const char* cause_of(XML_Error error) {
  if (error == XML_ERROR_NO_ELEMENTS) return "the document ends before its root element does";
  if (error == XML_ERROR_AMPLIFICATION_LIMIT_BREACH)
    return "entities expand to more than 100 times the document's size";
  return XML_ErrorString(error);
}

}  // namespace

ExpatReader::ExpatReader() : parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser(), this);
  XML_SetParamEntityParsing(parser(), XML_PARAM_ENTITY_PARSING_ALWAYS);
}

void ExpatReader::stop() {
  is_stopped_ = true;
  XML_StopParser(parser(), XML_FALSE);
}

void ExpatReader::fail() const {
  const std::size_t mark_size = head_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  if (head_.size() == mark_size) throw SyntaxError({}, "the document is empty");
  if (head_[mark_size] != '<' && !is_space(head_[mark_size]))
    throw SyntaxError({}, "this is not XML, which starts with '<'");
  const XML_Size line = XML_GetErrorLineNumber(parser());
  // Expat counts columns from 0, and a byte order mark as one.
  throw SyntaxError({line, XML_GetErrorColumnNumber(parser()) + (line == 1 && mark_size > 0 ? 0 : 1)},
                    cause_of(XML_GetErrorCode(parser())));
}

void ExpatReader::add(std::string_view bytes, bool is_last) {
  // Expat copies each block, so it should fit the cache.
  constexpr std::size_t block_bytes = std::size_t{256} << 10;
  head_ += bytes.substr(0, 4 - head_.size());
  while (!is_stopped_) {
    const std::string_view block = bytes.substr(0, block_bytes);
    bytes.remove_prefix(block.size());
    const XML_Status status =
        XML_Parse(parser(), block.data(), static_cast<int>(block.size()), is_last && bytes.empty());
    if (failure_) std::rethrow_exception(failure_);
    if (status == XML_STATUS_ERROR && !is_stopped_) fail();
    if (bytes.empty()) return;
  }
}

}  // namespace breakeven::xml

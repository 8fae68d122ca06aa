#include "impls/xml/prolog.hpp"

namespace breakeven::xml {

PrologReader::PrologReader() {
  XML_SetXmlDeclHandler(parser(), Handler<&PrologReader::on_declaration>::call);
  XML_SetStartDoctypeDeclHandler(parser(), Handler<&PrologReader::on_doctype>::call);
  XML_SetEntityDeclHandler(parser(), Handler<&PrologReader::on_entity>::call);
  XML_SetAttlistDeclHandler(parser(), Handler<&PrologReader::on_attribute>::call);
  XML_SetSkippedEntityHandler(parser(), Handler<&PrologReader::on_skipped>::call);
  XML_SetStartElementHandler(parser(), Handler<&PrologReader::on_root>::call);
}

void PrologReader::on_declaration(const char*, const char*, int standalone) { is_standalone_ = standalone == 1; }

void PrologReader::on_doctype(const char*, const char* system_id, const char*, int) {
  refers_elsewhere_ = system_id != nullptr;
}

void PrologReader::on_entity(const char*, int is_parameter, const char*, int, const char*, const char*, const char*,
                             const char*) {
  refers_elsewhere_ = true;
  if (is_parameter == 0) settle({.needs_expanding = true});
}

void PrologReader::on_attribute(const char*, const char*, const char* type, const char* default_value, int) {
  if (default_value != nullptr || std::string_view(type) != "CDATA") settle({.needs_expanding = true});
}

void PrologReader::on_skipped(const char*, int) { refers_elsewhere_ = true; }

void PrologReader::on_root(const char*, const char**) {
  const std::uint64_t root = offset();
  settle({false, root, root + XML_GetCurrentByteCount(parser()), refers_elsewhere_ && !is_standalone_});
}

void PrologReader::settle(const Prolog& found) {
  prolog = found;
  stop();
}

Prolog read_prolog(const Source& source) {
  PrologReader reader;
  source.read_blocks(0, [&](std::string_view block, bool is_last) {
    reader.add(block, is_last);
    return !reader.prolog;
  });
  return reader.prolog.value();
}

}  // namespace breakeven::xml

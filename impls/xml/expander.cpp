#include "impls/xml/expander.hpp"

#include <algorithm>
#include <utility>

#include "impls/xml/decode.hpp"
#include "impls/xml/tag.hpp"

namespace breakeven::xml {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10;

/// As character references, so that reading them again changes nothing.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char byte : text) {
    if (special.find(byte) == std::string_view::npos) {
      result += byte;
    } else {
      result.append("&#").append(std::to_string(byte)) += ';';
    }
  }
  return result;
}

void collapse_spaces(std::string& value) {
  value.erase(std::unique(value.begin(), value.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
              value.end());
  if (value.ends_with(' ')) value.pop_back();
  if (value.starts_with(' ')) value.erase(0, 1);
}

}  // namespace

Expander::Expander(Take take) : take_(std::move(take)) {
  XML_SetEntityDeclHandler(parser(), Handler<&Expander::on_entity>::call);
  XML_SetAttlistDeclHandler(parser(), Handler<&Expander::on_attribute>::call);
  XML_SetElementHandler(parser(), Handler<&Expander::on_start>::call, Handler<&Expander::on_end>::call);
  XML_SetCharacterDataHandler(parser(), Handler<&Expander::on_text>::call);
  XML_SetDefaultHandlerExpand(parser(), Handler<&Expander::on_other>::call);
}

void Expander::on_entity(const char* name, int is_parameter, const char* value, int size, const char*, const char*,
                         const char*, const char*) {
  if (is_parameter == 0 && value != nullptr) entities_.try_emplace(name, value, size);
}

void Expander::on_attribute(const char* element, const char* name, const char* type, const char* default_value, int) {
  const auto [declared, is_first] =
      attributes_.try_emplace({element, name}, Declaration{std::string_view(type) != "CDATA"});
  // The current event starts at the default's quote, unless a parameter entity holds it.
  int at = 0;
  int size = 0;
  const char* context = XML_GetInputContext(parser(), &at, &size);
  if (!is_first || default_value == nullptr || context == nullptr || (context[at] != '"' && context[at] != '\''))
    return;
  const std::string_view rest(context + at + 1, size - at - 1);
  declared->second.mended_default = mended(element, name, rest.substr(0, rest.find(context[at])));
}

void Expander::on_start(const char* name, const char** attributes) {
  ++depth_;
  const auto written = *attributes == nullptr ? std::map<std::string, std::string>() : values_as_written();
  const char** const defaults = attributes + XML_GetSpecifiedAttributeCount(parser());
  output_.append("<").append(name);
  for (; *attributes != nullptr; attributes += 2) {
    const auto raw = written.find(attributes[0]);
    const auto value = attributes >= defaults ? attributes_.at({name, attributes[0]}).mended_default
                       : raw != written.end() ? mended(name, raw->first, raw->second)
                                              : std::nullopt;
    output_.append(" ").append(attributes[0]).append("=\"");
    output_.append(value ? *value : escaped(attributes[1], "<&\"\t\n\r")).append("\"");
  }
  write(">");
}

void Expander::on_end(const char* name) {
  --depth_;
  output_.append("</").append(name);
  write(">");
}

void Expander::on_text(const char* text, int size) { write(escaped({text, static_cast<std::size_t>(size)}, "<>&\r")); }

void Expander::on_other(const char* text, int size) {
  const std::string_view other(text, size);
  if (raw_tag_ != nullptr) {
    raw_tag_->append(other);
  } else if (depth_ > 0 && other.starts_with('&')) {
    write(other);
  }
}

std::map<std::string, std::string> Expander::values_as_written() {
  std::string tag;
  raw_tag_ = &tag;
  XML_DefaultCurrent(parser());
  raw_tag_ = nullptr;
  std::map<std::string, std::string> values;
  if (tag.find('&') == std::string::npos) return values;
  read_tag(ByteReader{tag.data(), tag.size()}, 0, [&](const auto& bounds) {
    values[tag.substr(bounds.name, bounds.name_end - bounds.name)] =
        tag.substr(bounds.value, bounds.value_end - bounds.value);
  });
  return values;
}

std::optional<std::string> Expander::mended(const std::string& element, const std::string& name,
                                            std::string_view raw) const {
  std::string value;
  if (!expand_value(raw, false, value)) return std::nullopt;
  const auto declared = attributes_.find({element, name});
  if (declared != attributes_.end() && declared->second.is_tokenized) collapse_spaces(value);
  return value;
}

/// Returns whether it met an unknown entity. Expat has just expanded the same value, so this one ends too.
bool Expander::expand_value(std::string_view raw, bool is_replacement, std::string& value) const {
  bool has_unknown = false;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] != '&') {
      if (!is_replacement && raw.substr(at, 2) == "\r\n") continue;
      value += raw[at] == '"' ? "&quot;" : std::string(1, is_space(raw[at]) ? ' ' : raw[at]);
      continue;
    }
    const std::string_view name = raw.substr(at + 1, raw.find(';', at) - at - 1);
    at += name.size() + 1;
    if (const auto entity = entities_.find(name); entity != entities_.end()) {
      has_unknown |= expand_value(entity->second, true, value);
    } else {
      has_unknown |= !name.starts_with('#') && predefined_entity(name) == '\0';
      value.append("&").append(name).append(";");
    }
  }
  return has_unknown;
}

void Expander::write(std::string_view text) {
  output_ += text;
  if (depth_ == 0 || output_.size() >= block_bytes) flush();
}

void Expander::flush() { take_(std::exchange(output_, {})); }

std::string expand(const Feed& feed) {
  std::string text;
  Expander expander([&](std::string_view more) { text += more; });
  feed([&](std::string_view bytes) { expander.add(bytes, false); });
  expander.add({}, true);
  return text;
}

}  // namespace breakeven::xml

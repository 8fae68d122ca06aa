#pragma once

#include "harness/runtime/names.hpp"
#include "harness/runtime/random.hpp"

namespace breakeven::datasets {

enum class XmlShape {
  mediawiki,   ///< an export of articles and redirects
  attributes,  ///< a log of sensors: nearly all of it attributes, in both kinds of quote
  sections     ///< a feed whose entries hold HTML in CDATA, among comments and processing instructions
};
inline constexpr std::array<std::string_view, 3> xml_shape_names{"mediawiki", "attributes", "sections"};

/// A document of about `bytes`, in parts to be joined. No record repeats another. `text_bytes` is the mean size of a
/// page's or an entry's text.
Names generate_xml(XmlShape shape, std::size_t bytes, std::size_t text_bytes, CounterRandom random);

}  // namespace breakeven::datasets

#pragma once

#include "impls/xml/cluster.hpp"
#include "impls/xml/core/outline.hpp"

namespace breakeven::xml {

/// A place between two ranks' excerpts, with what is open there.
struct Seam {
  Cursor cursor;
  /// The start tags as they are written, and the end tags that would close them.
  std::string start_tags;
  std::string end_tags;
};

/// Returns the seam at the end of `before`, or, if an element that must stay whole is open there, after that element.
/// `later` are the outlines of the ranges that follow.
Seam seam_after(const Source& source, const Outline& before, std::span<const Outline> later,
                const FindWhole& find_whole);

/// The text from one seam to the next, made a document of its own. `doctype` stands before it.
Feed excerpt_between(const Source& source, std::string_view doctype, const Seam& first, const Seam& end);

}  // namespace breakeven::xml

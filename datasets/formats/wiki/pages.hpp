#pragma once

#include <functional>
#include <optional>
#include <span>

#include "datasets/io/single_text.hpp"

/// The XML of a MediaWiki export, as Wikimedia's dumps and Special:Export write it.
namespace breakeven::datasets {

/// Whether the stream's root element is <mediawiki>. It leaves the stream unread.
bool is_wiki_export(ByteStream& bytes, const Encoding& encoding);

/// Older exports lack the namespace, and the redirect or its target.
struct WikiPage {
  std::string_view title;
  std::optional<std::string_view> namespace_key;
  bool is_redirect;
  std::optional<std::string_view> redirect_target;
  /// That of the last revision.
  std::string_view text;
};

struct WikiNamespace {
  std::string_view key;
  std::string_view name;
  bool is_case_sensitive;
};

/// Both are called on the caller's thread, the first before the second. Their views last only for the call.
struct ExportVisitor {
  std::function<void(const WikiNamespace&)> take_namespace;
  std::function<void(std::span<const WikiPage>)> take_pages;
};

/// The XML parser is a workload, so a program hands it in before it reads any input.
using ExportParser = void (*)(SingleText& text, int threads, const ExportVisitor& visitor);
void parse_exports_with(ExportParser parser);

/// Throws an InputError that names the place if the export is not well-formed.
void parse_export(SingleText& text, int threads, const ExportVisitor& visitor);

}  // namespace breakeven::datasets

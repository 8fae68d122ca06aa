#pragma once

#include "datasets/io/archives/archive.hpp"
#include "datasets/io/decoder.hpp"

/// The rules that make a folder and an archive of it give the same files.
namespace breakeven::datasets {

/// Whether a relative path leads through what systems and tools leave in folders, such as .DS_Store and .git.
bool is_hidden(const std::string& relative_path);

enum class Hidden {
  listed,
  /// A hidden folder is not entered, and is one special member.
  left_out
};

std::vector<Member> list_folder(const std::string& folder, Hidden hidden);

/// Turns each link that leads to a file among the members into a file with the same contents.
void follow_links(std::vector<Member>& members);

/// The files that are not hidden, with their names as UTF-8, sorted by those. `notes` says what was left out.
std::vector<Member> files_among(std::vector<Member> members, const std::string& container, const Encoding& encoding,
                                Names& notes);

}  // namespace breakeven::datasets

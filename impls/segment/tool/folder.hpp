#pragma once

#include "datasets/io/input.hpp"
#include "harness/tool/output_folder.hpp"

namespace breakeven::segment {

/// The folder of --out, which gets a file of words for each file of the input, under the same relative name.
class WordsFolder {
 public:
  struct File {
    datasets::InputFile input;
    std::string name;
  };

  /// Lists the input. With `are_tables`, ".txt" is added to each name. Throws an InputError if two files would get one
  /// name, or if a file of the user's is in the way.
  WordsFolder(const std::filesystem::path& path, const Names& inputs, const datasets::Encoding& encoding,
              bool are_tables);

  const std::vector<File>& files() const { return files_; }

  /// Makes write() go to the draft of this file.
  void open(const File& file);
  void write(std::string_view text);

  /// Replaces an earlier output with the drafts.
  void commit();

 private:
  std::filesystem::path path_;
  OutputFolder folder_;
  std::vector<File> files_;
  std::filesystem::path open_name_;
  Descriptor draft_;
};

}  // namespace breakeven::segment

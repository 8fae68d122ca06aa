#include "datasets/io/single_text.hpp"

#include "datasets/io/decompress.hpp"
#include "datasets/io/input.hpp"

namespace breakeven::datasets {

SingleText::SingleText(const std::string& path, const Encoding& given)
    : encoding(given), decoder(open_input(path, given, notes), given, notes) {}

SingleText::SingleText(Stream bytes, const Encoding& given)
    : encoding(given), decoder(decompressed(std::move(bytes)), given, notes) {}

std::shared_ptr<const RegularFile> open_regular_file(const std::string& path) {
  auto file = open_bytes(path)->file();
  if (!file) throw InputError(path + ": it is empty, or no regular file");
  return file;
}

}  // namespace breakeven::datasets

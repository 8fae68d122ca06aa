#include "datasets/io/bzip2_writer.hpp"

#include <bzlib.h>

#include <stdexcept>

#include "harness/runtime/names.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {

std::string bzip2_stream(std::string_view text, int level) {
  std::string stream(text.size() + text.size() / 100 + 600, '\0');  // the bound in libbz2's manual
  auto size = static_cast<unsigned>(stream.size());
  char nothing = 0;
  char* const source = text.empty() ? &nothing : const_cast<char*>(text.data());
  if (size != stream.size() ||
      BZ2_bzBuffToBuffCompress(stream.data(), &size, source, text.size(), level, 0, 0) != BZ_OK)
    throw std::runtime_error("libbz2 could not compress the text");
  return stream.substr(0, size);
}

std::string bzip2_file(std::string_view text, int level) {
  constexpr std::size_t stream_bytes = 8'900'000;  // ten nearly full blocks
  Names streams(divide_up(text.size(), stream_bytes));
  parallel_for(text.size(), stream_bytes, [&](std::size_t first, std::size_t size) {
    streams[first / stream_bytes] = bzip2_stream(text.substr(first, size), level);
  });
  return join(streams, "");
}

}  // namespace breakeven::datasets

#include "impls/tfidf/tool/output.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "datasets/formats/npz.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/store/csv_cell.hpp"

namespace breakeven::tfidf {
namespace {

/// Formats runs of items side by side, and writes them in order.
template <class Format>
void write_items(AtomicFile& file, std::size_t count, int threads, const Format& format) {
  constexpr std::size_t run = 1 << 15;
  std::vector<fmt::memory_buffer> texts(2 * threads);
  for (std::size_t done = 0; done < count; done += run * texts.size()) {
    for (fmt::memory_buffer& text : texts) text.clear();
    const auto format_run = [&](std::size_t first, std::size_t size) {
      format(done + first, done + first + size, texts[first / run]);
    };
    parallel_for(std::min(count - done, run * texts.size()), run, format_run, threads);
    for (const fmt::memory_buffer& text : texts) file.write(bytes_of({text.data(), text.size()}));
  }
}

template <class Line>
void write_lines(AtomicFile& file, std::size_t count, const Line& line) {
  write_items(file, count, 1, [&](std::size_t first, std::size_t end, fmt::memory_buffer& text) {
    for (std::size_t i = first; i < end; ++i) {
      text.append(line(i));
      text.push_back('\n');
    }
  });
}

template <class T>
datasets::NumpyArray numpy_array(const char* name, const char* type, const T& array) {
  return {name, type, fmt::format("({},)", array.size()), std::as_bytes(std::span(array.data(), array.size()))};
}

}  // namespace

void write_matrix_market(AtomicFile& file, const Matrix& matrix, int threads) {
  file.write(bytes_of(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.documents(),
                                  matrix.terms(), matrix.entries())));
  write_items(file, matrix.entries(), threads, [&](std::size_t first, std::size_t end, fmt::memory_buffer& text) {
    // Rows count from 1, so an entry's is the number of offsets up to it.
    std::size_t row = std::ranges::upper_bound(matrix.row_offsets, first) - matrix.row_offsets.begin();
    for (std::size_t entry = first; entry < end; ++entry) {
      while (matrix.row_offsets[row] <= entry) ++row;
      std::array<char, 64> line;
      text.append(line.data(), fmt::format_to(line.data(), FMT_COMPILE("{} {} {}\n"), row, matrix.columns[entry] + 1,
                                              matrix.values[entry]));
    }
  });
}

void write_scipy_npz(AtomicFile& file, const Matrix& matrix) {
  const std::array<std::uint64_t, 2> shape{matrix.documents(), matrix.terms()};
  datasets::write_npz(file, {{"format", "|S3", "()", bytes_of("csr")},
                             numpy_array("shape", "<i8", shape),
                             numpy_array("indptr", "<i8", matrix.row_offsets),
                             numpy_array("indices", "<i4", matrix.columns),
                             numpy_array("data", "<f4", matrix.values)});
}

void write_terms(AtomicFile& file, const Matrix& matrix) {
  write_lines(file, matrix.terms(), [&](std::size_t column) { return matrix.term(column); });
}

void write_names(AtomicFile& file, const Names& names) {
  write_lines(file, names.size(), [&](std::size_t document) { return std::string_view(names[document]); });
}

void write_neighbours(AtomicFile& file, const Neighbours& neighbours, const Names& names, int threads) {
  file.write(bytes_of("document,rank,other,score\n"));
  write_items(file, neighbours.all.size(), threads, [&](std::size_t first, std::size_t end, fmt::memory_buffer& text) {
    for (std::size_t place = first; place < end; ++place) {
      const std::size_t document = place / neighbours.most;
      const std::size_t rank = place % neighbours.most;
      if (rank >= neighbours.counts[document]) continue;
      const Neighbour other = neighbours.all[place];
      fmt::format_to(fmt::appender(text), "{},{},{},{:.9g}\n", csv_cell(names[document]), rank + 1,
                     csv_cell(names[other.document]), other.score);
    }
  });
}

}  // namespace breakeven::tfidf

#include "impls/tfidf/tool/output.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "datasets/formats/npz.hpp"
#include "harness/store/csv_cell.hpp"
#include "harness/tool/text_output.hpp"

namespace breakeven::tfidf {
namespace {

template <class T>
datasets::NumpyArray numpy_array(const char* name, const char* type, const T& array) {
  return {name, type, fmt::format("({},)", array.size()), std::as_bytes(std::span(array.data(), array.size()))};
}

}  // namespace

void write_matrix_market(AtomicFile& file, const Matrix& matrix, int threads) {
  file.write(bytes_of(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.documents(),
                                  matrix.terms(), matrix.entries())));
  write_items(file, matrix.entries(), threads, [&](std::size_t first, std::size_t end, std::string& text) {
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

void write_scipy_npz(AtomicFile& file, const Matrix& matrix, int threads) {
  const std::array<std::uint64_t, 2> shape{matrix.documents(), matrix.terms()};
  datasets::write_npz(file,
                      {{"format", "|S3", "()", bytes_of("csr")},
                       numpy_array("shape", "<i8", shape),
                       numpy_array("indptr", "<i8", matrix.row_offsets),
                       numpy_array("indices", "<i4", matrix.columns),
                       numpy_array("data", "<f4", matrix.values)},
                      threads);
}

void write_terms(AtomicFile& file, const Model& model, int threads) {
  write_items(file, model.terms(), threads, [&](std::size_t first, std::size_t end, std::string& text) {
    for (std::size_t column = first; column < end; ++column) text.append(model.term(column)).push_back('\n');
  });
}

void write_neighbours(AtomicFile& file, const Neighbours& neighbours, const Names& names, const Names& others,
                      int threads) {
  file.write(bytes_of("document,rank,other,score\n"));
  write_items(file, neighbours.all.size(), threads, [&](std::size_t first, std::size_t end, std::string& text) {
    for (std::size_t place = first; place < end; ++place) {
      const std::size_t document = place / neighbours.most;
      const std::size_t rank = place % neighbours.most;
      if (rank >= neighbours.counts[document]) continue;
      const Neighbour other = neighbours.all[place];
      fmt::format_to(std::back_inserter(text), "{},{},{},{:.9g}\n", csv_cell(names[document]), rank + 1,
                     csv_cell(others[other.document]), other.score);
    }
  });
}

}  // namespace breakeven::tfidf

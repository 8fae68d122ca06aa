breakeven_library(tfidf
  SOURCES alphabet.cpp cpu_counter.cpp cpu_paper.cpp cpu_rows.cpp cpu_scan.cpp cpu_spellings.cpp
          cpu_terms.cpp cpu_tuned.cpp order_terms.cpp paper_rows.cpp reweigh.cpp similar.cpp term_rules.cpp tfidf.cpp
  WITH_CUDA cuda_chunks.cpp cuda_cub.cu cuda_matrix.cu cuda_paper.cpp cuda_rows.cu cuda_similar.cu cuda_spills.cu
            cuda_store.cpp cuda_tokens.cu cuda_tuned.cpp cuda_vocabulary.cu kernels_paper.cu
  WITHOUT_CUDA cuda_absent.cpp
  HEADERS corpus.hpp matrix.hpp similar.hpp tfidf.hpp tokens.hpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway PkgConfig::highway_sort
          PkgConfig::utf8proc PkgConfig::xxhash)

if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_library(tfidf_plugin
  SOURCES command.cpp command_corpus.cpp command_output.cpp workload.cpp workload_check.cpp workload_data.cpp
          workload_description.cpp workload_instance.cpp
  WITH_CUDA workload_resident.cpp
  WITHOUT_CUDA workload_cuda_absent.cpp
  PUBLIC breakeven::harness breakeven::tfidf
  PRIVATE breakeven::datasets_plugin fmt::fmt)

breakeven_library(ssi
  SOURCES bands.cpp cpu_paper.cpp cpu_tuned.cpp data.cpp evaluate.cpp index.cpp model.cpp simd.cpp ssi.cpp
  WITH_CUDA cuda_paper.cpp cuda_tuned.cpp kernels_batch.cu kernels_paper.cu kernels_product.cu
  WITHOUT_CUDA cuda_absent.cpp
  HEADERS data.hpp evaluate.hpp index.hpp model.hpp ssi.hpp
  PUBLIC breakeven::runtime breakeven::tfidf
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)

if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_library(ssi_plugin
  SOURCES command.cpp command_model.cpp command_train.cpp workload.cpp workload_data.cpp workload_description.cpp
          workload_reference.cpp workload_run.cpp
  PUBLIC breakeven::harness breakeven::ssi
  PRIVATE breakeven::datasets_plugin breakeven::tfidf_plugin fmt::fmt nlohmann_json::nlohmann_json)

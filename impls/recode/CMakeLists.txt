breakeven_library(recode
  SOURCES merge.cpp omp.cpp recode.cpp seq.cpp simd.cpp simd_plan.cpp
  WITH_CUDA cuda_engine.cpp cuda_paper.cpp cuda_tuned.cpp kernel_choice.cpp
            kernels_packed.cu kernels_partition.cu kernels_unpacked.cu
  WITHOUT_CUDA cuda_absent.cpp
  HEADERS column.hpp fault.hpp merge.hpp recode.hpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt PkgConfig::highway OpenMP::OpenMP_CXX)

if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_library(recode_plugin
  SOURCES command.cpp raw_words.cpp workload.cpp workload_data.cpp workload_description.cpp workload_instance.cpp
  WITH_CUDA workload_resident.cpp
  WITHOUT_CUDA workload_cuda_absent.cpp
  PUBLIC breakeven::harness breakeven::recode
  PRIVATE breakeven::datasets_plugin fmt::fmt OpenMP::OpenMP_CXX)

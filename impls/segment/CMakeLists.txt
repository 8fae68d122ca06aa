breakeven_library(segment
  SOURCES assembly.cpp chunker.cpp cpu_look_up.cpp cpu_paper.cpp cpu_starts.cpp cpu_tuned.cpp dictionary.cpp
          double_array.cpp paper_engine.cpp paper_trie.cpp segment.cpp tally.cpp trie.cpp
  WITH_CUDA cuda_cutter.cpp cuda_paper.cpp cuda_tuned.cpp kernels_paper.cu kernels_seams.cu kernels_strays.cu
            kernels_words.cu
  WITHOUT_CUDA cuda_absent.cpp
  HEADERS boundaries.hpp characters.hpp chunker.hpp dictionary.hpp segment.hpp tally.hpp trie.hpp trie_view.hpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)

if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

find_path(DARTS_INCLUDE_DIR darts.h)
if(DARTS_INCLUDE_DIR)
  # A compiler with a system root of its own, such as conda's, cannot use what lies in /usr/include.
  include(CheckIncludeFileCXX)
  set(CMAKE_REQUIRED_INCLUDES "${DARTS_INCLUDE_DIR}")
  check_include_file_cxx(darts.h BREAKEVEN_HAS_DARTS)
endif()
breakeven_library(segment_plugin
  SOURCES command.cpp command_lines.cpp command_score.cpp command_word_list.cpp workload.cpp workload_check.cpp
          workload_data.cpp workload_description.cpp workload_instance.cpp
          $<IF:$<BOOL:${BREAKEVEN_HAS_DARTS}>,peer_darts.cpp,peer_darts_absent.cpp>
  WITH_CUDA workload_resident.cpp
  WITHOUT_CUDA workload_cuda_absent.cpp
  PUBLIC breakeven::harness breakeven::segment
  PRIVATE breakeven::datasets_plugin fmt::fmt PkgConfig::utf8proc)
if(BREAKEVEN_HAS_DARTS)
  target_include_directories(breakeven_segment_plugin SYSTEM PRIVATE "${DARTS_INCLUDE_DIR}")
endif()

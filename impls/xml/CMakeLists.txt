breakeven_library(xml
  SOURCES careful.cpp cpu_check.cpp cpu_chunk.cpp decode.cpp doctype.cpp document.cpp document_stream.cpp dtd.cpp
          errors.cpp expander.cpp omp.cpp outline.cpp paper_scanner.cpp paper_structure.cpp paper_tags.cpp path.cpp
          pieces.cpp plain_checks.cpp prolog.cpp prolog_lexer.cpp scanner.cpp seq.cpp source.cpp xml.cpp
  WITH_CUDA cuda_paper.cu cuda_pieces.cpp cuda_resident.cpp cuda_tuned.cpp kernels_check.cu kernels_edges.cu
            kernels_fill.cu kernels_sections.cu kernels_sums.cu kernels_tiles.cu
  WITHOUT_CUDA cuda_absent.cpp
  HEADERS decode.hpp errors.hpp outline.hpp path.hpp scanner.hpp sections.hpp source.hpp tag.hpp tree.hpp xml.hpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)

breakeven_library(xml_cluster
  SOURCES mpi_paper.cpp mpi_placement.cpp mpi_tuned.cpp $<IF:$<BOOL:${MPI_FOUND}>,mpi_world.cpp,mpi_absent.cpp>
  HEADERS cluster.hpp mpi_world.hpp
  PUBLIC breakeven::xml
  PRIVATE $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)

if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_library(xml_plugin
  SOURCES command.cpp command_dump.cpp command_input.cpp command_output.cpp command_select.cpp command_spill.cpp
          peer_expat.cpp workload.cpp workload_check.cpp workload_data.cpp workload_description.cpp
          workload_head.cpp workload_instance.cpp workload_ranks.cpp
          $<IF:$<BOOL:${pugixml_FOUND}>,peer_pugixml.cpp,peer_pugixml_absent.cpp>
  WITH_CUDA workload_resident.cpp
  WITHOUT_CUDA workload_cuda_absent.cpp
  PUBLIC breakeven::harness breakeven::xml_cluster
  PRIVATE breakeven::datasets_plugin EXPAT::EXPAT fmt::fmt $<TARGET_NAME_IF_EXISTS:pugixml::pugixml>)

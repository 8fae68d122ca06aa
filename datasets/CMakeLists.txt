if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_library(generators FOLDERS generate PUBLIC breakeven::runtime PRIVATE fmt::fmt)
# Fused multiply-adds round differently, and a seed must give the same data on every processor.
set_source_files_properties(generate/zipf.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

breakeven_sources_in(sources io io/archives formats formats/tables formats/wiki)
list(REMOVE_ITEM sources formats/tables/records.cpp) # it is breakeven::records
breakeven_library(datasets
  SOURCES ${sources} catalogue/cache.cpp catalogue/catalogue.cpp
  PUBLIC breakeven::generators breakeven::os breakeven::records breakeven::runtime
  PRIVATE BZip2::BZip2 fmt::fmt Iconv::Iconv LibArchive::LibArchive LibLZMA::LibLZMA nlohmann_json::nlohmann_json
          PkgConfig::highway PkgConfig::isal PkgConfig::utf8proc PkgConfig::zstd)

breakeven_library(datasets_plugin
  SOURCES corpus_arguments.cpp dictionary_arguments.cpp flags.cpp rank_shares.cpp catalogue/command.cpp catalogue/debian_package.cpp
          catalogue/download.cpp
          catalogue/fetch.cpp catalogue/recipes.cpp catalogue/wikipedia.cpp
  PUBLIC breakeven::datasets breakeven::harness breakeven::ranks
  PRIVATE fmt::fmt LibArchive::LibArchive ${CMAKE_DL_LIBS})
target_include_directories(breakeven_datasets_plugin SYSTEM PRIVATE ${CURL_INCLUDE_DIRS}) # it is loaded on demand

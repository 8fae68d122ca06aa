breakeven_library(datasets
  SOURCES archive.cpp cache.cpp catalogue.cpp chinese.cpp chinese_encoding.cpp documents.cpp encoding.cpp folders.cpp
          head.cpp links.cpp news.cpp npz.cpp records.cpp safetensors.cpp table_layout.cpp text.cpp text_column.cpp
          text_stream.cpp topics.cpp xml_documents.cpp zipf.cpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt Iconv::Iconv LibArchive::LibArchive nlohmann_json::nlohmann_json PkgConfig::utf8proc)

breakeven_library(datasets_plugin
  SOURCES command.cpp download.cpp fetch.cpp recipes.cpp wikipedia.cpp
  PUBLIC breakeven::harness
  PRIVATE breakeven::datasets fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(breakeven_datasets_plugin SYSTEM PRIVATE ${CURL_INCLUDE_DIRS}) # it is loaded on demand

# Fused multiply-adds round differently, and a seed must give the same data on every processor.
set_source_files_properties(zipf.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# The harness splits its result files with it.
breakeven_library(records PART harness SOURCES formats/records.cpp HEADERS formats/records.hpp)
target_include_directories(breakeven_records PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")

if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_library(generators
  SOURCES chinese.cpp news.cpp topics.cpp xml_documents.cpp zipf.cpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt)

breakeven_library(datasets
  SOURCES io/archive.cpp io/archive_reader.cpp io/blocks.cpp io/byte_stream.cpp io/converter.cpp io/decoder.cpp
          io/decompress.cpp io/file.cpp io/head.cpp io/input.cpp io/members.cpp io/size_on_disk.cpp io/text_reader.cpp
          io/unicode.cpp io/zip_directory.cpp
          formats/column.cpp formats/directory.cpp formats/documents.cpp formats/id_columns.cpp formats/json_lines.cpp
          formats/link_columns.cpp formats/links.cpp formats/npz.cpp formats/safetensors.cpp
          formats/table_header.cpp formats/table_layout.cpp formats/table_rows.cpp formats/texts.cpp
          formats/uncut.cpp formats/value_column.cpp formats/word_list.cpp
          cache.cpp catalogue.cpp
  PUBLIC breakeven::generators breakeven::records breakeven::runtime
  PRIVATE BZip2::BZip2 fmt::fmt Iconv::Iconv LibArchive::LibArchive LibLZMA::LibLZMA nlohmann_json::nlohmann_json
          PkgConfig::utf8proc PkgConfig::zstd ZLIB::ZLIB)

breakeven_library(datasets_plugin
  SOURCES command.cpp download.cpp fetch.cpp flags.cpp recipes.cpp wikipedia.cpp
  PUBLIC breakeven::datasets breakeven::harness
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(breakeven_datasets_plugin SYSTEM PRIVATE ${CURL_INCLUDE_DIRS}) # it is loaded on demand

# Fused multiply-adds round differently, and a seed must give the same data on every processor.
set_source_files_properties(zipf.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

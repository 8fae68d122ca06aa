breakeven_library(datasets
  SOURCES archive.cpp cache.cpp catalogue.cpp chinese.cpp chinese_encoding.cpp documents.cpp encoding.cpp folders.cpp
          links.cpp news.cpp npz.cpp records.cpp safetensors.cpp table_layout.cpp text.cpp text_column.cpp
          text_stream.cpp topics.cpp xml_documents.cpp zipf.cpp
  PUBLIC breakeven::runtime
  PRIVATE fmt::fmt Iconv::Iconv LibArchive::LibArchive nlohmann_json::nlohmann_json PkgConfig::utf8proc)

# Fused multiply-adds round differently, and a seed must give the same data on every processor.
set_source_files_properties(zipf.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

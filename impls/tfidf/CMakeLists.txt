breakeven_use_workload(segment)
breakeven_workload_library(tfidf
  PUBLIC breakeven::segment
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway PkgConfig::highway_sort PkgConfig::utf8proc PkgConfig::xxhash)
breakeven_library(tfidf_cluster FOLDERS mpi HEADERS cluster.hpp PUBLIC breakeven::mpi breakeven::tfidf)
breakeven_workload_plugin(tfidf PUBLIC breakeven::tfidf_cluster)

breakeven_workload_library(tfidf
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway PkgConfig::highway_sort PkgConfig::utf8proc PkgConfig::xxhash)
breakeven_workload_plugin(tfidf)

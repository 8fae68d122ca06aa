breakeven_use_workload(tfidf)
breakeven_workload_library(ssi PUBLIC breakeven::tfidf PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)
breakeven_workload_plugin(ssi PRIVATE nlohmann_json::nlohmann_json)

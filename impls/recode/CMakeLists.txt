breakeven_workload_library(recode PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)
breakeven_workload_plugin(recode PRIVATE OpenMP::OpenMP_CXX)

breakeven_workload_library(bzip2 PRIVATE fmt::fmt PkgConfig::highway PkgConfig::isal)
breakeven_workload_plugin(bzip2 PRIVATE BZip2::BZip2 OpenMP::OpenMP_CXX)

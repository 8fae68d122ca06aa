breakeven_workload_library(recode PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)
breakeven_workload_plugin(recode
  SOURCES bench/peers/$<IF:$<BOOL:${BREAKEVEN_HAS_CUDA}>,library_gather.cu,library_gather_absent.cpp>
  PRIVATE OpenMP::OpenMP_CXX)

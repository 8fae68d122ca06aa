add_executable(breakeven_planted main.cpp $<IF:$<BOOL:${BREAKEVEN_HAS_CUDA}>,device_stretch.cu,cuda_absent.cpp>)
target_link_libraries(breakeven_planted PRIVATE breakeven::plugins)

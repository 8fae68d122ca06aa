file(GLOB runtime_headers CONFIGURE_DEPENDS runtime/*.hpp runtime/*.cuh)
if(BREAKEVEN_HAS_CUDA)
  # The static runtime finds the driver when it is first needed, so one binary runs with or without one.
  set(cuda_runtime CUDA::cudart_static)
else()
  list(FILTER runtime_headers EXCLUDE REGEX "/(cuda|device_|pipeline)[^/]*$|\\.cuh$") # they need the toolkit's headers
endif()
breakeven_sources_in(cuda_sources runtime/cuda)
breakeven_library(runtime
  FOLDERS runtime/host
  WITH_CUDA ${cuda_sources}
  WITHOUT_CUDA runtime/cuda/absent.cpp
  HEADERS ${runtime_headers}
  PUBLIC ${cuda_runtime}
  PRIVATE fmt::fmt PkgConfig::highway PkgConfig::xxhash OpenMP::OpenMP_CXX)

breakeven_library(os FOLDERS os HEADERS os/files.hpp PUBLIC breakeven::runtime PRIVATE fmt::fmt)

# What a library needs to run on ranks. It alone links MPI.
if(MPI_FOUND)
  set(world SOURCES mpi/world.cpp PRIVATE MPI::MPI_CXX)
else()
  set(world SOURCES mpi/absent.cpp)
endif()
breakeven_library(mpi SOURCES mpi/placement.cpp ${world} HEADERS mpi/message.hpp mpi/placement.hpp mpi/world.hpp
                  PUBLIC breakeven::runtime)

# The harness splits its result files with the reader of the users' tables.
breakeven_library(records SOURCES ../datasets/formats/tables/records.cpp HEADERS ../datasets/formats/tables/records.hpp)

breakeven_library(harness
  FOLDERS adapters advise cli cli/options gate measure measure/timing profile python stats store sweep sweep/spec tool
  SOURCES trace/capture.cpp trace/timeline.cpp
  WITH_CUDA measure/plugin/device_memory.cpp measure/timing/device_ceilings.cu measure/timing/device_clock.cpp
  WITHOUT_CUDA measure/timing/cuda_absent.cpp
  HEADERS cli/main.hpp measure/build_info.hpp measure/case.hpp measure/ceilings.hpp measure/command.hpp
          measure/description.hpp measure/ranks.hpp measure/request.hpp measure/workload.hpp tool/flags.hpp tool/notes.hpp trace/capture.hpp
          trace/device_log.hpp trace/timeline.hpp
  PUBLIC breakeven::os breakeven::runtime nlohmann_json::nlohmann_json
  PRIVATE breakeven::records benchmark::benchmark Boost::headers CLI11::CLI11 fmt::fmt SQLite3::SQLite3
          tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
if(NOT TARGET breakeven_harness)
  return()
endif()
breakeven_record_build(breakeven_harness)
# The harness only starts and judges what is timed, and this level compiles it in two thirds of the time.
target_compile_options(breakeven_harness PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>")

# A workload in Python loads this to be profiled. It exports only its own functions, or its CUDA runtime could stand in
# for that of CuPy or PyTorch.
if(PROJECT_IS_TOP_LEVEL)
  add_library(breakeven_capture MODULE trace/capture_module.cpp)
  target_link_libraries(breakeven_capture PRIVATE breakeven::harness)
  target_link_options(breakeven_capture PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
  set_target_properties(breakeven_capture PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
                                                     INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS breakeven_capture DESTINATION libexec/breakeven COMPONENT program)
endif()

# What a plug-in needs to run on ranks. It is apart, so that the harness links without MPI.
breakeven_library(ranks SOURCES mpi/ranks.cpp mpi/ranks_tool.cpp HEADERS mpi/ranks.hpp PUBLIC breakeven::harness breakeven::mpi PRIVATE fmt::fmt)

# A program learns where its own experiments and the harness's scripts are: see cli/main.hpp.
set(package_folder "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${BREAKEVEN_SHARE_FOLDER}>")
set(for_programs "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
if(NOT SKBUILD) # a wheel's program reads only the files that it came with
  target_compile_definitions(breakeven_harness INTERFACE
    "$<${for_programs}:BREAKEVEN_PROGRAM_FOLDER=\"$<TARGET_PROPERTY:SOURCE_DIR>\">"
    "$<${for_programs}:BREAKEVEN_PACKAGE_FOLDER=\"${package_folder}\">")
endif()

if(BREAKEVEN_HAS_CUDA AND BREAKEVEN_CUPTI_HEADERS AND BREAKEVEN_CUPTI_LIBRARY)
  cmake_path(GET BREAKEVEN_CUPTI_LIBRARY PARENT_PATH cupti_folder)
  target_sources(breakeven_harness PRIVATE trace/cupti.cpp)
  set_source_files_properties(trace/cupti.cpp PROPERTIES COMPILE_DEFINITIONS "BREAKEVEN_CUPTI_FOLDER=\"${cupti_folder}\""
                              COMPILE_OPTIONS "-isystem;${BREAKEVEN_CUPTI_HEADERS}")
else()
  target_sources(breakeven_harness PRIVATE trace/cupti_absent.cpp)
endif()

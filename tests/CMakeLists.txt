# Nothing here lists a test. Files are found by their names, and Suites.cmake.in finds the suites in them.
set(BREAKEVEN_TEST_SECONDS 1200 CACHE STRING "The time limit of each test suite")

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)

add_subdirectory(docs)
if(BREAKEVEN_FUZZERS)
  add_subdirectory(fuzz)
endif()

# What the CPU and the GPU tests share.
file(GLOB_RECURSE property_sources CONFIGURE_DEPENDS properties.cpp)
add_library(properties STATIC ${property_sources})
target_compile_definitions(properties PUBLIC BOOST_TEST_DYN_LINK)
target_link_libraries(properties PUBLIC breakeven::plugins breakeven::datasets BZip2::BZip2
                                        Boost::unit_test_framework PkgConfig::highway PkgConfig::utf8proc)

file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS *gpu_test.cpp)
file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM cpu_sources ${gpu_sources})
add_executable(unit_tests main.cpp ${cpu_sources})
target_link_libraries(unit_tests PRIVATE properties)
if(BREAKEVEN_HAS_CUDA)
  add_executable(gpu_tests gpu_main.cpp simulated_gpu.cpp ${gpu_sources})
  target_link_libraries(gpu_tests PRIVATE properties)
  foreach(function GetDevice SetDevice DeviceGetAttribute Malloc MemcpyAsync StreamSynchronize GetLastError)
    target_link_options(gpu_tests PRIVATE LINKER:--wrap=cuda${function}) # see simulated_gpu.hpp
  endforeach()
endif()

# Two small programs, for the checks that would take too long to build everything: .ci/races and .ci/aarch64.
add_executable(race_tests EXCLUDE_FROM_ALL main.cpp impls/threads_test.cpp)
target_compile_definitions(race_tests PRIVATE BOOST_TEST_DYN_LINK)
target_link_libraries(race_tests PRIVATE breakeven::generators breakeven::recode breakeven::segment breakeven::tfidf breakeven::xml
                                         Boost::unit_test_framework)
add_executable(print_generated EXCLUDE_FROM_ALL generators_main.cpp)
target_link_libraries(print_generated PRIVATE breakeven::generators)

# The whole command line over a workload that misbehaves on request.
add_executable(breakeven_faulty harness/faulty/main.cpp
               $<IF:$<BOOL:${BREAKEVEN_HAS_CUDA}>,harness/faulty/device_fault.cu,harness/faulty/cuda_absent.cpp>)
target_link_libraries(breakeven_faulty PRIVATE breakeven::harness)

# Somebody else's benchmarks, for the gate.
add_executable(sample_benchmarks gate/sample_benchmarks.cpp)
target_link_libraries(sample_benchmarks PRIVATE benchmark::benchmark)

# A program that starts MPI itself, and links no harness.
if(MPI_FOUND)
  add_executable(mpi_caller harness/mpi/caller.cpp)
  target_link_libraries(mpi_caller PRIVATE breakeven::xml_cluster MPI::MPI_CXX)
endif()

configure_file(Suites.cmake.in Suites.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/Suites.cmake")

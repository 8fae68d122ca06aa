cmake_minimum_required(VERSION 3.25)
# Each GPU from Turing on can run this. Name your own for the best code, as in -DCMAKE_CUDA_ARCHITECTURES=90.
set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "The GPUs to compile for")
project(saxpy LANGUAGES CXX CUDA)

find_package(breakeven REQUIRED)
if(NOT BREAKEVEN_HAS_CUDA)
  message(FATAL_ERROR "The installed breakeven was built without CUDA")
endif()

add_executable(saxpy main.cu)
target_link_libraries(saxpy PRIVATE breakeven::harness)
breakeven_record_build(saxpy) # results then name this project's commit and flags

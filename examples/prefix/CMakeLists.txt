cmake_minimum_required(VERSION 3.25)
project(prefix LANGUAGES CXX)

set(BREAKEVEN_REPOSITORY "" CACHE STRING "A git URL to fetch breakeven from, if it is not installed")
if(BREAKEVEN_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(breakeven GIT_REPOSITORY "${BREAKEVEN_REPOSITORY}" GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(breakeven)
else()
  find_package(breakeven REQUIRED)
endif()

add_executable(prefix main.cpp)
target_link_libraries(prefix PRIVATE breakeven::harness)
breakeven_record_build(prefix) # results then name this project's commit and flags

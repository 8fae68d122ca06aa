# A project of its own, which .ci/package builds against the installed package.
cmake_minimum_required(VERSION 3.25)
project(libraries LANGUAGES CXX)

find_package(breakeven REQUIRED COMPONENTS recode tfidf ssi segment xml xml_cluster)

add_executable(libraries libraries.cpp)
target_link_libraries(libraries PRIVATE breakeven::recode breakeven::tfidf breakeven::ssi breakeven::segment breakeven::xml_cluster)

# No installed header may include one that was left behind.
get_target_property(root breakeven::runtime HEADER_DIRS)
file(GLOB_RECURSE headers "${root}/*.hpp")
if(NOT BREAKEVEN_HAS_CUDA)
  list(FILTER headers EXCLUDE REGEX "/(cuda|device_array|pipeline)[^/]*$")
endif()
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE "${PROJECT_BINARY_DIR}/headers.cpp" ${headers})
add_library(headers OBJECT "${PROJECT_BINARY_DIR}/headers.cpp")
target_link_libraries(headers PRIVATE breakeven::harness breakeven::xml)

# A project of its own, which .ci/package builds against the installed package.
cmake_minimum_required(VERSION 3.25)
project(libraries LANGUAGES CXX)

find_package(breakeven REQUIRED COMPONENTS bzip2 recode tfidf ssi segment xml xml_cluster tfidf_cluster segment_cluster)

# The program's `main` lies in a shared object, with the libraries.
add_library(shared SHARED libraries.cpp)
target_link_libraries(shared PRIVATE breakeven::recode breakeven::tfidf breakeven::ssi breakeven::segment breakeven::xml_cluster)
file(WRITE "${PROJECT_BINARY_DIR}/empty.cpp" "")
add_executable(libraries "${PROJECT_BINARY_DIR}/empty.cpp")
target_link_libraries(libraries PRIVATE shared)

# .ci/package also builds this with the harness's dependencies hidden.
if(NOT TARGET breakeven::harness)
  return()
endif()

if(BREAKEVEN_HAS_CUDA)
  enable_language(CUDA)
  add_executable(kernel kernel.cu)
  target_link_libraries(kernel PRIVATE breakeven::harness)
endif()

# No installed header may include one that was left behind, or one whose folder the package does not name.
get_target_property(root breakeven::runtime HEADER_DIRS)
file(GLOB_RECURSE headers "${root}/*.hpp")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE "${PROJECT_BINARY_DIR}/headers.cpp" ${headers})
add_library(headers OBJECT "${PROJECT_BINARY_DIR}/headers.cpp")
target_link_libraries(headers PRIVATE breakeven::harness breakeven::xml)

# The libraries ask for C++20, and CMake passes that on to the .cu files of whatever links them. But before 3.25.2, and
# so on Debian 12, it does not know nvcc's flag for that, and silently leaves them at C++17.
# These go into the cache, to reach the targets in every folder of the project that uses breakeven.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()

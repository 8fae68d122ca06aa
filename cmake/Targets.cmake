# Designated initialisers leave fields to their defaults on purpose, hence the one warning that is off.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
# The libraries are position-independent, so that they link into a shared object. This lets their functions be inlined still.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>") # GCC 12 misreads std::string's own code
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # SVE's vectors have no size, so they cannot be members or form arrays. Highway uses NEON, which is as wide on Grace.
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  # GCC would fuse multiplications with additions here, and so round differently from a build for x86-64.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>") # silences notes about linking with code from GCC 9
endif()
if(BREAKEVEN_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
endif()

include(GNUInstallDirs)
set(BREAKEVEN_CONFIG_FOLDER "${CMAKE_INSTALL_LIBDIR}/cmake/breakeven")
set(BREAKEVEN_HEADER_FOLDER "${CMAKE_INSTALL_INCLUDEDIR}/breakeven")
set(BREAKEVEN_SHARE_FOLDER share/breakeven) # the program looks here, beside its bin/

include(RecordBuild)
set_property(GLOBAL PROPERTY BREAKEVEN_VERSION "${PROJECT_VERSION}")
set_property(GLOBAL PROPERTY BREAKEVEN_LIBRARY_VERSIONS "${BREAKEVEN_LIBRARY_VERSIONS}")

# Sets RESULT to the sources in the folders after it. A file `absent.cpp` or `NAME_absent.cpp` stands in for what a
# build lacks, so it is never among them: whoever leaves something out names its stand-in.
function(breakeven_sources_in result)
  set(sources "")
  foreach(folder IN LISTS ARGN)
    file(GLOB found RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    list(APPEND sources ${found})
  endforeach()
  list(FILTER sources EXCLUDE REGEX "absent\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Most of a source's compile time goes to the same few headers, so a folder's C++ sources are compiled as one unit. Their
# private names must differ for that. Highway's sources include themselves once for each instruction set, and stay apart.
function(breakeven_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[a-z_/]+/[a-z_0-9]+\\.cpp$")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} uses_highway REGEX "hwy/foreach_target.h")
    if(NOT uses_highway)
      cmake_path(GET source PARENT_PATH folder)
      string(REGEX REPLACE "^core/.*" core folder ${folder}) # with its subfolders
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# The same goes for kernels, but CMake joins CUDA sources only from version 3.31 on. This takes those of the folder cuda/
# out of the list SOURCES, and adds one file that includes them.
function(breakeven_join_kernels target sources)
  set(kernels ${${sources}})
  list(FILTER kernels INCLUDE REGEX "(^|/)cuda/[a-z_]+\\.cu$")
  if(kernels)
    list(REMOVE_ITEM ${sources} ${kernels})
    list(TRANSFORM kernels REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
    list(JOIN kernels "" text)
    file(CONFIGURE OUTPUT "${target}_kernels.cu" CONTENT "${text}")
    set(${sources} ${${sources}} "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels.cu" PARENT_SCOPE)
  endif()
endfunction()

# Adds the static library breakeven::NAME, unless a target that it links is missing.
#   FOLDERS, SOURCES         all sources of these folders, and further ones
#   WITH_CUDA, WITHOUT_CUDA  sources for one kind of build; the other kind leaves them out, even from FOLDERS
#   HEADERS                  its public headers. With these it is installed, as the package's component NAME
#   PUBLIC, PRIVATE          what it links
function(breakeven_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES;WITH_CUDA;WITHOUT_CUDA;HEADERS;PUBLIC;PRIVATE")
  breakeven_missing_targets(missing ${arg_PUBLIC} ${arg_PRIVATE})
  if(missing)
    message(STATUS "Leaving out breakeven::${name}, which needs ${missing}")
    return()
  endif()

  breakeven_sources_in(sources ${arg_FOLDERS})
  list(REMOVE_ITEM sources "" ${arg_WITH_CUDA})
  set(target breakeven_${name})
  if(BREAKEVEN_HAS_CUDA)
    if(BREAKEVEN_UNITY)
      breakeven_join_kernels(${target} arg_WITH_CUDA)
    endif()
    add_library(${target} STATIC ${sources} ${arg_SOURCES} ${arg_WITH_CUDA})
  else()
    add_library(${target} STATIC ${sources} ${arg_SOURCES} ${arg_WITHOUT_CUDA})
  endif()
  if(BREAKEVEN_UNITY)
    breakeven_compile_by_folder(${target})
  endif()
  add_library(breakeven::${name} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  elseif(arg_HEADERS)
    target_sources(${target} INTERFACE FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}" FILES ${arg_HEADERS})
    install(TARGETS ${target} EXPORT ${target} FILE_SET HEADERS DESTINATION "${BREAKEVEN_HEADER_FOLDER}")
    install(EXPORT ${target} NAMESPACE breakeven:: DESTINATION "${BREAKEVEN_CONFIG_FOLDER}")
    list(JOIN arg_PUBLIC " " public)
    list(JOIN arg_PRIVATE " " private)
    set_property(GLOBAL APPEND_STRING PROPERTY BREAKEVEN_PARTS "breakeven_load_part(${name} ${public} ${private})\n")
  endif()
endfunction()

# Adds the library of the workload in the current folder: its public headers, cpu/, and core/ and cuda/ with their subfolders.
# It takes PUBLIC and PRIVATE, as above.
function(breakeven_workload_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB headers CONFIGURE_DEPENDS *.hpp)
  breakeven_sources_in(cuda_sources cuda cuda/*)
  file(GLOB stand_in CONFIGURE_DEPENDS cuda/absent.cpp)
  breakeven_library(${name} FOLDERS core core/* cpu WITH_CUDA ${cuda_sources} WITHOUT_CUDA ${stand_in} HEADERS ${headers}
                    PUBLIC breakeven::runtime ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Adds breakeven::NAME_plugin, which is bench/, files/, query/ and tool/, if the program is built. It takes SOURCES, such as those of
# bench/peers/, and PUBLIC and PRIVATE, as above.
function(breakeven_workload_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  if(NOT BREAKEVEN_PROGRAM)
    return()
  endif()
  breakeven_library(${name}_plugin FOLDERS bench files query tool SOURCES ${arg_SOURCES}
                    PUBLIC breakeven::harness breakeven::${name} ${arg_PUBLIC}
                    PRIVATE breakeven::datasets_plugin fmt::fmt ${arg_PRIVATE})
endfunction()

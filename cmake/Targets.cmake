# Designated initialisers leave fields to their defaults on purpose, hence the one warning that is off.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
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

# Adds the static library breakeven::NAME. WITH_CUDA and WITHOUT_CUDA list sources for the two kinds of build.
# With HEADERS it is installed, as the package's component PART, which is NAME unless given.
function(breakeven_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PART "SOURCES;WITH_CUDA;WITHOUT_CUDA;HEADERS;PUBLIC;PRIVATE")
  set(target breakeven_${name})
  if(BREAKEVEN_HAS_CUDA)
    add_library(${target} STATIC ${arg_SOURCES} ${arg_WITH_CUDA})
  else()
    add_library(${target} STATIC ${arg_SOURCES} ${arg_WITHOUT_CUDA})
  endif()
  add_library(breakeven::${name} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  elseif(arg_HEADERS)
    if(NOT arg_PART)
      set(arg_PART ${name})
    endif()
    target_sources(${target} INTERFACE FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}" FILES ${arg_HEADERS})
    install(TARGETS ${target} EXPORT breakeven_${arg_PART} FILE_SET HEADERS DESTINATION "${BREAKEVEN_HEADER_FOLDER}")
    if(arg_PART STREQUAL name)
      install(EXPORT ${target} NAMESPACE breakeven:: DESTINATION "${BREAKEVEN_CONFIG_FOLDER}")
    endif()
  endif()
endfunction()

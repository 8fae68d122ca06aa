# Designated initialisers leave fields to their defaults on purpose, hence the one warning that is off.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>") # GCC 12 misreads std::string's own code
endif()
if(BREAKEVEN_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

# Adds the static library breakeven::NAME. WITH_CUDA and WITHOUT_CUDA list sources for the two kinds of build.
function(breakeven_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;WITH_CUDA;WITHOUT_CUDA;PUBLIC;PRIVATE")
  if(BREAKEVEN_HAS_CUDA)
    add_library(breakeven_${name} STATIC ${arg_SOURCES} ${arg_WITH_CUDA})
  else()
    add_library(breakeven_${name} STATIC ${arg_SOURCES} ${arg_WITHOUT_CUDA})
  endif()
  add_library(breakeven::${name} ALIAS breakeven_${name})
  target_compile_features(breakeven_${name} PUBLIC cxx_std_20)
  target_link_libraries(breakeven_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Fills in a template with the build's settings now, and with the commit at each build.
function(breakeven_build_info template result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}" FLAGS)
  string(REGEX REPLACE "/[^ =]*/" "" FLAGS "${FLAGS}") # results hold no absolute path
  list(JOIN BREAKEVEN_LIBRARY_VERSIONS " " LIBRARIES)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " CUDA_ARCHITECTURES)
  set(COMMIT [[@COMMIT@]])
  set(DIRTY [[@DIRTY@]])
  set(draft "${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp.in")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp")
  configure_file("${template}" "${draft}" @ONLY)
  add_custom_target(breakeven_build_info
    COMMAND "${CMAKE_COMMAND}" "-DCHECKOUT=${PROJECT_SOURCE_DIR}" "-DDRAFT=${draft}" "-DSOURCE=${source}"
            -P "${PROJECT_SOURCE_DIR}/cmake/StampCommit.cmake"
    BYPRODUCTS "${source}"
    COMMENT "Reading the commit"
    VERBATIM)
  set(${result} "${source}" PARENT_SCOPE)
endfunction()

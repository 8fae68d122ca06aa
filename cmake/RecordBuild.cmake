# breakeven_record_build(TARGET) makes a program's results name the calling project's commit, compiler and flags, in
# place of those that the harness was built with. It works by defining build_info() before the linker looks in the harness.
function(breakeven_record_build target)
  get_property(VERSION GLOBAL PROPERTY BREAKEVEN_VERSION)
  get_property(LIBRARIES GLOBAL PROPERTY BREAKEVEN_LIBRARY_VERSIONS)
  list(JOIN LIBRARIES " " LIBRARIES)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}" FLAGS)
  # Results get published, so a flag loses its path: -I/home/ann becomes -IPATH.
  separate_arguments(FLAGS UNIX_COMMAND "${FLAGS}")
  list(TRANSFORM FLAGS REPLACE "^(-[^/=]*=|-[A-Za-z]|)[^/]*/.*$" "\\1PATH")
  list(JOIN FLAGS " " FLAGS)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " CUDA_ARCHITECTURES)
  # These two are filled in at each build.
  set(COMMIT [[@COMMIT@]])
  set(DIRTY [[@DIRTY@]])
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}_build_info.cpp")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/build_info.cpp.in" "${source}.in" @ONLY)
  add_custom_target(${target}_build_info
    COMMAND "${CMAKE_COMMAND}" "-DCHECKOUT=${PROJECT_SOURCE_DIR}" "-DDRAFT=${source}.in" "-DSOURCE=${source}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/StampCommit.cmake"
    BYPRODUCTS "${source}"
    COMMENT "Reading the commit"
    VERBATIM)
  target_sources(${target} PRIVATE "${source}")
  add_dependencies(${target} ${target}_build_info)
endfunction()

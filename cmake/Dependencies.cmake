# Finds the libraries that this project's parts link. The build and the installed package both read this file.

# Looks for all that the libraries and the harness link. MODE is REQUIRED or QUIET. Under QUIET, a part is left out if
# one of its own is missing.
macro(breakeven_find_dependencies mode)
  find_package(fmt ${mode})
  find_package(OpenMP ${mode} COMPONENTS CXX)
  find_package(PkgConfig ${mode})
  if(PkgConfig_FOUND)
    pkg_check_modules(highway ${mode} IMPORTED_TARGET libhwy>=1.0.3)
    pkg_check_modules(highway_sort ${mode} IMPORTED_TARGET libhwy-contrib)
    pkg_check_modules(isal ${mode} IMPORTED_TARGET libisal)
    pkg_check_modules(utf8proc ${mode} IMPORTED_TARGET libutf8proc)
    pkg_check_modules(xxhash ${mode} IMPORTED_TARGET libxxhash>=0.8)
  endif()
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)

  # Only the harness links these.
  find_package(benchmark ${mode})
  find_package(Boost 1.74 CONFIG ${mode})
  find_package(CLI11 2.1 ${mode})
  find_package(nlohmann_json 3.11 ${mode})
  find_package(SQLite3 ${mode}) # reads Nsight Systems' export
  find_package(tomlplusplus ${mode})
  if(TARGET SQLite::SQLite3 AND NOT TARGET SQLite3::SQLite3) # newer CMakes renamed it
    add_library(SQLite3::SQLite3 INTERFACE IMPORTED)
    target_link_libraries(SQLite3::SQLite3 INTERFACE SQLite::SQLite3)
  endif()
endmacro()

# Sets RESULT to those of the targets after it that do not exist.
function(breakeven_missing_targets result)
  set(missing "")
  foreach(target IN LISTS ARGN)
    if(target MATCHES "^[A-Za-z0-9_]+::" AND NOT TARGET ${target})
      list(APPEND missing ${target})
    endif()
  endforeach()
  list(JOIN missing ", " missing)
  set(${result} "${missing}" PARENT_SCOPE)
endfunction()

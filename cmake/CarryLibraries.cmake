# Runs as a wheel is installed into its staging folder. It copies the shared libraries that the binaries need into lib/,
# so that the wheel runs where those are not installed. PATCHELF and MODULE come from python/CMakeLists.txt.
#
# Each copy gets a name of its own. Python loads some of the same libraries, and a process has only one of each name.
cmake_policy(VERSION 3.25)
set(root "${CMAKE_INSTALL_PREFIX}")
set(program "${root}/bin/breakeven")
set(modules "${root}/${MODULE}" "${root}/libexec/breakeven/breakeven_capture.so")
# Every system has the first of these, and MPI's library must be the one of the system's mpirun.
set(left_out "^ld-linux" "^lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\\+\\+|util)\\.so" "^libmpi\\.so")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" MODULES ${modules} PRE_EXCLUDE_REGEXES ${left_out}
     RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX conflicting)
foreach(name IN LISTS conflicting_FILENAMES)
  list(GET conflicting_${name} 0 library) # as when /lib is a link to /usr/lib
  list(APPEND libraries "${library}")
endforeach()

function(patch)
  execute_process(COMMAND "${PATCHELF}" ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(MAKE_DIRECTORY "${root}/lib")
set(copies "")
set(renamings "")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(REPLACE ".so" "-breakeven.so" own_name "${name}")
  file(REAL_PATH "${library}" library)
  file(COPY_FILE "${library}" "${root}/lib/${own_name}")
  file(CHMOD "${root}/lib/${own_name}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  patch(--set-soname "${own_name}" "${root}/lib/${own_name}")
  list(APPEND copies "${root}/lib/${own_name}")
  list(APPEND renamings --replace-needed "${name}" "${own_name}")
endforeach()
foreach(binary IN LISTS program modules copies)
  cmake_path(GET binary PARENT_PATH folder)
  file(RELATIVE_PATH way "${folder}" "${root}/lib")
  patch(${renamings} "${binary}")
  patch(--set-rpath "$ORIGIN/${way}" "${binary}")
endforeach()

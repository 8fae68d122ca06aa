# Makes a program of each C++ block in the manual, for test_examples.py. The first block of docs/xml.md becomes
# docs_xml_1. It links only the library whose header it includes first, as a reader's program would.
add_custom_target(manual_examples)

function(breakeven_add_example name code)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  file(WRITE "${source}.new" "${code}")
  file(COPY_FILE "${source}.new" "${source}" ONLY_IF_DIFFERENT) # an unchanged example is not compiled again
  set(library harness)
  if(code MATCHES "#include \"impls/([a-z0-9_]+)/")
    set(library ${CMAKE_MATCH_1})
  endif()
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE breakeven::${library})
  add_dependencies(manual_examples ${name})
endfunction()

file(GLOB_RECURSE pages RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page IN ITEMS README.md ${pages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  cmake_path(REMOVE_EXTENSION page OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${PROJECT_SOURCE_DIR}/${page}" rest)
  set(number 0)
  # A list of all blocks would be split at the code's semicolons, so they are taken one at a time.
  while(rest MATCHES "\n```cpp\n(.*)")
    set(rest "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} code)
    math(EXPR number "${number} + 1")
    breakeven_add_example(${name}_${number} "${code}")
  endwhile()
endforeach()

add_subdirectory(recode)
add_subdirectory(tfidf)
add_subdirectory(ssi)
add_subdirectory(segment)
add_subdirectory(xml)

add_executable(breakeven main.cpp)
target_link_libraries(breakeven PRIVATE breakeven::recode_plugin breakeven::tfidf_plugin breakeven::ssi_plugin
                                        breakeven::segment_plugin breakeven::xml_plugin)
set_target_properties(breakeven PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

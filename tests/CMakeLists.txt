find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)

if(BREAKEVEN_FUZZERS)
  add_subdirectory(fuzz)
endif()

# What the CPU and the GPU tests share.
add_library(properties STATIC impls/recode/properties.cpp impls/segment/properties.cpp impls/ssi/properties.cpp
                              impls/tfidf/properties.cpp impls/xml/properties.cpp)
target_compile_definitions(properties PUBLIC BOOST_TEST_DYN_LINK)
target_link_libraries(properties PUBLIC breakeven::recode_plugin breakeven::tfidf_plugin breakeven::ssi_plugin
                                        breakeven::segment_plugin breakeven::xml_plugin breakeven::datasets
                                        Boost::unit_test_framework PkgConfig::highway PkgConfig::utf8proc)

function(breakeven_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE properties)
endfunction()

breakeven_test_program(unit_tests
  main.cpp advise/search_test.cpp
  datasets/column_test.cpp datasets/documents_test.cpp datasets/sources_test.cpp datasets/text_reader_test.cpp
  harness/measure_test.cpp harness/profile_test.cpp harness/runtime_test.cpp harness/stats_test.cpp
  harness/store_test.cpp
  impls/recode/cpu_test.cpp impls/segment/cpu_test.cpp
  impls/ssi/cpu_test.cpp impls/tfidf/cpu_test.cpp impls/xml/cpu_test.cpp)
foreach(suite runtime measure profile stats store advise sources text_reader column documents recode_cpu tfidf_cpu
              ssi_cpu segment_cpu xml_cpu)
  add_test(NAME ${suite} COMMAND unit_tests --run_test=${suite})
endforeach()

set(skipped 77)
if(BREAKEVEN_HAS_CUDA)
  breakeven_test_program(gpu_tests gpu_main.cpp harness/pipeline_test.cpp impls/recode/gpu_test.cpp
                         impls/segment/gpu_test.cpp impls/ssi/gpu_test.cpp impls/tfidf/gpu_test.cpp impls/xml/gpu_test.cpp)
endif()
foreach(suite pipeline recode_gpu recode_gpu_large tfidf_gpu tfidf_gpu_large ssi_gpu ssi_gpu_large segment_gpu
              segment_gpu_large xml_gpu xml_gpu_large)
  if(BREAKEVEN_HAS_CUDA)
    add_test(NAME ${suite} COMMAND gpu_tests --run_test=${suite})
  else()
    add_test(NAME ${suite} COMMAND sh -c "echo 'this build has no CUDA'; exit ${skipped}")
  endif()
  set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE ${skipped} LABELS gpu)
endforeach()

# The whole command line over a workload that misbehaves on request.
add_executable(breakeven_faulty harness/faulty/main.cpp
               $<IF:$<BOOL:${BREAKEVEN_HAS_CUDA}>,harness/faulty/device_fault.cu,harness/faulty/cuda_absent.cpp>)
target_link_libraries(breakeven_faulty PRIVATE breakeven::harness)

# Tests that need a GPU or real data get entries of their own, so that CTest shows when they are skipped.
function(breakeven_python_test name folder markers)
  add_test(NAME ${name} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh" ${folder} -m "${markers}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skipped} ENVIRONMENT "BREAKEVEN_BUILD=${PROJECT_BINARY_DIR}")
endfunction()
breakeven_python_test(command_line harness "not gpu and not real_data")
breakeven_python_test(advice advise "not gpu and not real_data")
breakeven_python_test(input_and_data datasets "not gpu and not real_data")
breakeven_python_test(gate gate "not gpu and not real_data")
breakeven_python_test(profiling profile "not gpu and not real_data")
breakeven_python_test(recode_study impls/recode "not gpu and not real_data")
breakeven_python_test(tfidf_study impls/tfidf "not gpu and not real_data")
breakeven_python_test(ssi_study impls/ssi "not gpu and not real_data")
breakeven_python_test(segment_study impls/segment "not gpu and not real_data")
breakeven_python_test(xml_study impls/xml "not gpu and not real_data")
breakeven_python_test(plots plots "not gpu and not real_data")
breakeven_python_test(released_files released "not gpu and not real_data")
breakeven_python_test(real_data . "real_data")
breakeven_python_test(command_line_gpu . "gpu")
set_tests_properties(command_line_gpu PROPERTIES LABELS gpu)

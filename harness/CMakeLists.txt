file(GLOB runtime_headers CONFIGURE_DEPENDS runtime/*.hpp runtime/*.cuh)
if(NOT BREAKEVEN_HAS_CUDA)
  list(FILTER runtime_headers EXCLUDE REGEX "/(cuda|device_|pipeline)[^/]*$|\\.cuh$") # they need the toolkit's headers
endif()
breakeven_library(runtime PART harness
  SOURCES runtime/error.cpp runtime/files.cpp runtime/hash.cpp runtime/host_array.cpp runtime/host_buffer.cpp runtime/names.cpp
          runtime/nesting.cpp runtime/overwriting.cpp runtime/parallel.cpp runtime/phase.cpp runtime/process.cpp
          runtime/quantity.cpp runtime/range_log.cpp runtime/streaming.cpp runtime/system.cpp
          runtime/cores.cpp runtime/drafts.cpp runtime/lock_file.cpp runtime/output_folder.cpp runtime/permissions.cpp
  WITH_CUDA runtime/cuda.cpp runtime/gpu.cu runtime/nvtx.cpp runtime/pipeline.cpp
  WITHOUT_CUDA runtime/cuda_absent.cpp
  HEADERS ${runtime_headers}
  PRIVATE fmt::fmt PkgConfig::highway PkgConfig::xxhash OpenMP::OpenMP_CXX)
target_include_directories(breakeven_runtime PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
if(BREAKEVEN_HAS_CUDA)
  # The static runtime finds the driver when it is first needed, so one binary runs with or without one.
  target_link_libraries(breakeven_runtime PUBLIC CUDA::cudart_static)
endif()

breakeven_library(harness
  SOURCES advise/answer.cpp advise/criteria.cpp advise/reference.cpp advise/search.cpp advise/testbed.cpp advise/trial.cpp
          cli/ab.cpp cli/advise.cpp cli/bench.cpp cli/case_options.cpp cli/compare.cpp cli/export.cpp cli/gate_options.cpp
          cli/history.cpp cli/internal.cpp cli/list.cpp cli/machine.cpp cli/main.cpp cli/merge.cpp cli/profile.cpp
          cli/report.cpp cli/reproduce.cpp cli/run.cpp cli/side.cpp cli/sweep_command.cpp
          gate/duel.cpp gate/findings.cpp gate/git.cpp gate/heat.cpp gate/project_policy.cpp gate/side.cpp
          gate/side_link.cpp gate/submodules.cpp gate/summary.cpp gate/trend_summary.cpp gate/trends.cpp gate/worktrees.cpp
          measure/case.cpp measure/ceilings.cpp measure/command.cpp measure/description.cpp measure/disturbance.cpp
          measure/google_benchmark.cpp measure/gpu_monitor.cpp measure/json.cpp measure/machine.cpp
          measure/measurement.cpp measure/outside.cpp measure/pooled_result.cpp measure/ranks.cpp measure/request.cpp
          measure/resources.cpp measure/runner.cpp measure/stops.cpp measure/workload.cpp
          profile/diagnosis.cpp profile/kernel_limits.cpp profile/ncu.cpp profile/nsight.cpp profile/nsys.cpp
          profile/record.cpp profile/trace_events.cpp
          stats/break_even.cpp stats/change_points.cpp stats/comparison.cpp stats/median.cpp stats/rank_tests.cpp
          store/csv.cpp store/experiment_files.cpp store/exports.cpp store/history_store.cpp store/privacy.cpp
          store/run_folder.cpp store/shards.cpp store/stored_run.cpp store/table.cpp
          store/csv_cell.cpp store/report_files.cpp cli/ending.cpp
          sweep/channel.cpp sweep/experiment.cpp sweep/input_stamp.cpp
          sweep/plan.cpp sweep/progress.cpp sweep/report_spec.cpp
          sweep/selection.cpp sweep/supervisor.cpp sweep/sweep.cpp sweep/timelines.cpp sweep/toml_field.cpp
          sweep/worker.cpp
          trace/capture.cpp trace/timeline.cpp
  WITH_CUDA measure/device_ceilings.cu measure/device_clock.cpp
  WITHOUT_CUDA measure/cuda_absent.cpp
  HEADERS cli/main.hpp measure/build_info.hpp measure/case.hpp measure/ceilings.hpp measure/command.hpp
          measure/description.hpp measure/ranks.hpp measure/request.hpp measure/workload.hpp trace/capture.hpp
          trace/device_log.hpp trace/timeline.hpp
  PUBLIC breakeven::runtime nlohmann_json::nlohmann_json
  PRIVATE breakeven::records benchmark::benchmark Boost::headers CLI11::CLI11 fmt::fmt tomlplusplus::tomlplusplus
          $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3> # newer CMakes renamed it
          ${CMAKE_DL_LIBS})
breakeven_record_build(breakeven_harness)

# A program learns where its own experiments and the harness's scripts are: see cli/main.hpp.
set(package_folder "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${BREAKEVEN_SHARE_FOLDER}>")
set(for_programs "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
target_compile_definitions(breakeven_harness INTERFACE
  "$<${for_programs}:BREAKEVEN_PROGRAM_FOLDER=\"$<TARGET_PROPERTY:SOURCE_DIR>\">"
  "$<${for_programs}:BREAKEVEN_PACKAGE_FOLDER=\"${package_folder}\">")

if(BREAKEVEN_HAS_CUDA AND BREAKEVEN_CUPTI_HEADERS AND BREAKEVEN_CUPTI_LIBRARY)
  cmake_path(GET BREAKEVEN_CUPTI_LIBRARY PARENT_PATH cupti_folder)
  target_sources(breakeven_harness PRIVATE trace/cupti.cpp)
  set_source_files_properties(trace/cupti.cpp PROPERTIES COMPILE_DEFINITIONS "BREAKEVEN_CUPTI_FOLDER=\"${cupti_folder}\""
                              COMPILE_OPTIONS "-isystem;${BREAKEVEN_CUPTI_HEADERS}")
else()
  target_sources(breakeven_harness PRIVATE trace/cupti_absent.cpp)
endif()

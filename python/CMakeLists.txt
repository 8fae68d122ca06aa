# The Python package. pip builds it through scikit-build-core. A checkout builds it into build/python for its tests,
# once `./run test` has made the virtual environment that they need.
set(BREAKEVEN_VENV "${PROJECT_BINARY_DIR}/venv" CACHE PATH "The virtual environment for the Python package's tests")
if(NOT SKBUILD)
  file(GLOB is_ready CONFIGURE_DEPENDS "${BREAKEVEN_VENV}/requirements.txt")
  if(NOT is_ready)
    return()
  endif()
  set(Python_EXECUTABLE "${BREAKEVEN_VENV}/bin/python")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

breakeven_sources_in(sources native)
nanobind_add_module(breakeven_python NOMINSIZE NOSTRIP PROTECT_STACK NB_SUPPRESS_WARNINGS NB_DOMAIN breakeven ${sources})
get_target_property(nanobind_library breakeven_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -w) # its own sources are not ours to keep free of warnings
if(BREAKEVEN_UNITY)
  breakeven_compile_by_folder(breakeven_python)
endif()
target_compile_definitions(breakeven_python PRIVATE "BREAKEVEN_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(breakeven_python PRIVATE breakeven::bzip2_plugin breakeven::recode breakeven::ssi_plugin breakeven::xml_plugin
                      breakeven::datasets fmt::fmt OpenMP::OpenMP_CXX PkgConfig::utf8proc)
# It exports only its entry point, or its CUDA runtime could stand in for that of CuPy or PyTorch.
target_link_options(breakeven_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set(package "${CMAKE_CURRENT_BINARY_DIR}/breakeven")
set_target_properties(breakeven_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}"
                                                  INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS breakeven_python DESTINATION . COMPONENT python)
  find_program(PATCHELF patchelf REQUIRED)
  install(CODE "set(PATCHELF \"${PATCHELF}\")\nset(MODULE $<TARGET_FILE_NAME:breakeven_python>)" COMPONENT python)
  install(SCRIPT "${PROJECT_SOURCE_DIR}/cmake/CarryLibraries.cmake" COMPONENT python)
  return()
endif()

# Links give the build's package the layout of an installed one.
file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/breakeven" CONFIGURE_DEPENDS breakeven/*.py breakeven/*.pyi)
file(MAKE_DIRECTORY "${package}/bin" "${package}/share/breakeven")
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/breakeven/${file}" "${package}/${file}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/breakeven" "${package}/bin/breakeven" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/plots" "${package}/share/breakeven/plots" SYMBOLIC)

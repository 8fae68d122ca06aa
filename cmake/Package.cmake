# What `cmake --install` adds to the libraries and their headers, and how CPack wraps it.
include(CMakePackageConfigHelpers)

get_property(BREAKEVEN_PARTS GLOBAL PROPERTY BREAKEVEN_PARTS)
configure_file(cmake/breakevenConfig.cmake.in breakevenConfig.cmake @ONLY)
write_basic_package_version_file(breakevenConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/breakevenConfig.cmake" "${PROJECT_BINARY_DIR}/breakevenConfigVersion.cmake"
              cmake/CudaStandard.cmake cmake/Dependencies.cmake cmake/RecordBuild.cmake cmake/StampCommit.cmake
              cmake/build_info.cpp.in
        DESTINATION "${BREAKEVEN_CONFIG_FOLDER}")

# The same layout as the source tree's: see harness/measure/resources.hpp.
file(GLOB resources RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS
     experiments/*.toml experiments/*/*.toml harness/python/*.py harness/python/*/*.py impls/*/bench/peers/*.py
     plots/*/*.py plots/*/figures/*.py plots/*/templates/*)
foreach(resource IN LISTS resources)
  cmake_path(GET resource PARENT_PATH folder)
  install(FILES "${resource}" DESTINATION "${BREAKEVEN_SHARE_FOLDER}/${folder}" COMPONENT program)
endforeach()
install(DIRECTORY results DESTINATION "${BREAKEVEN_SHARE_FOLDER}" COMPONENT program
        FILES_MATCHING PATTERN *.csv PATTERN *.json PATTERN *.gz PATTERN figures EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE CITATION.cff TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY results TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.svg REGEX "/(timelines|[a-z]+-[^/.]+)$" EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "The breakeven project")
set(CPACK_PACKAGE_CONTACT "The breakeven project")
set(CPACK_PACKAGE_DESCRIPTION "A benchmark and experiment harness that re-runs five published GPU studies,
sequential, with OpenMP and with CUDA. Each workload is also a C++ library and a tool.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libcurl4, python3-jinja2, python3-matplotlib")
if(MPI_FOUND)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
endif()
# What a program of one's own needs, to build against the libraries.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS cmake g++ pkg-config libbenchmark-dev libboost-dev libcli11-dev
       libfmt-dev libhwy-dev libsqlite3-dev libtomlplusplus-dev libutf8proc-dev libxxhash-dev
       nlohmann-json3-dev)
include(CPack)

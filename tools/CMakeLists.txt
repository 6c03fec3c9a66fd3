find_package(Boost REQUIRED COMPONENTS program_options)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HDF5 REQUIRED IMPORTED_TARGET hdf5>=1.10.7)
find_package(tomlplusplus REQUIRED)

gcnsim_sources(sources text analysis experiment wording results study tune lesson scaffold views api cli)
gcnsim_library(tools ${sources})
target_link_libraries(gcnsim_tools PUBLIC gcnsim_frontend fmt::fmt
                      PRIVATE Boost::program_options nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_link_libraries(gcnsim_tools PRIVATE PkgConfig::HDF5)
set_property(SOURCE results/provenance.cpp PROPERTY COMPILE_DEFINITIONS GCNSIM_VERSION="${PROJECT_VERSION}")
gcnsim_optimise_moderately(gcnsim_tools)
# With diagnostics, nlohmann_json 3.11.2 trips its own assertion after update() on an ordered object.
target_compile_definitions(gcnsim_tools PRIVATE $<$<NOT:$<CONFIG:Release>>:NDEBUG>)
set(model_folders isa sim frontend tools/analysis tools/experiment tools/results tools/study tools/tune)
list(TRANSFORM model_folders PREPEND ${PROJECT_SOURCE_DIR}/)
set(model_files "")
foreach(folder ${model_folders})
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h ${folder}/*.def)
  list(APPEND model_files ${found})
endforeach()
list(FILTER model_files EXCLUDE REGEX "/frontend/(hip|opencl)/")
list(JOIN model_files "\n" listing)
file(CONFIGURE OUTPUT model_files.txt CONTENT "@listing@" @ONLY)
add_custom_command(OUTPUT model_digest.cpp DEPENDS ${model_files} ${CMAKE_CURRENT_BINARY_DIR}/model_files.txt
                   COMMAND ${CMAKE_COMMAND} -DLIST=model_files.txt -DOUTPUT=model_digest.cpp
                           -P ${PROJECT_SOURCE_DIR}/cmake/Digest.cmake)
add_custom_target(model_digest DEPENDS model_digest.cpp)  # which clang-tidy needs, without the libraries
add_dependencies(gcnsim_tools model_digest)
target_sources(gcnsim_tools PRIVATE model_digest.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/model_digest.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
gcnsim_embed(gcnsim_tools scaffold_files.inc scaffold/files/*.in)
gcnsim_embed(gcnsim_tools page_files.inc views/html/page/*.html views/html/page/*.css views/html/page/*.js)

# The whole product as one library, so that an outside project needs none of the packages that built it.
add_library(gcnsim_shared SHARED program.cpp)
set_target_properties(gcnsim_shared PROPERTIES OUTPUT_NAME gcnsim EXPORT_NAME gcnsim SOVERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gcnsim)
target_compile_definitions(gcnsim_shared PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
target_compile_features(gcnsim_shared INTERFACE cxx_std_20)
target_link_libraries(gcnsim_shared PUBLIC gcnsim_policies PRIVATE gcnsim_tools)
# Calls within the library stay as direct as they are within a program.
target_link_options(gcnsim_shared PRIVATE LINKER:-Bsymbolic-functions ${no_undefined_symbols})
add_dependencies(gcnsim_shared gcnsim_opencl gcnsim_hip5 gcnsim_hip6)  # which `gcnsim exec` has programs load

gcnsim_library(main main.cpp)
set_target_properties(gcnsim_main PROPERTIES EXPORT_NAME main)
target_link_libraries(gcnsim_main PUBLIC gcnsim_shared)

add_executable(gcnsim main.cpp)
set_target_properties(gcnsim PROPERTIES INSTALL_RPATH $ORIGIN/../lib/gcnsim)
target_link_libraries(gcnsim PRIVATE gcnsim_shared)

if(GCNSIM_PYTHON AND NOT GCNSIM_INSTRUMENT)
  add_subdirectory(python)
endif()

install(TARGETS gcnsim RUNTIME DESTINATION bin)
# In the build tree as in an install, the lessons lie under ../share/gcnsim from the program.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/workloads DESTINATION share/gcnsim)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gcnsim)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/workloads ${PROJECT_BINARY_DIR}/share/gcnsim/workloads SYMBOLIC)

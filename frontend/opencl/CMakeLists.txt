find_package(OpenCL REQUIRED)

gcnsim_sources(sources api objects)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(gcnsim_opencl MODULE ${sources})
# The sources are short and their headers long.
set_target_properties(gcnsim_opencl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12 LINK_DEPENDS ${exports})
gcnsim_optimise_moderately(gcnsim_opencl)
target_include_directories(gcnsim_opencl PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(gcnsim_opencl PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(gcnsim_opencl PRIVATE gcnsim_frontend fmt::fmt)
target_link_options(gcnsim_opencl PRIVATE LINKER:--version-script=${exports} ${no_undefined_symbols})
# In the build tree as in an install, it lies in ../lib/gcnsim from the program.
set_target_properties(gcnsim_opencl PROPERTIES OUTPUT_NAME gcnsim-opencl INSTALL_RPATH $ORIGIN
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gcnsim)
install(TARGETS gcnsim_opencl LIBRARY DESTINATION lib/gcnsim)

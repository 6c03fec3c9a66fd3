find_package(OpenCL REQUIRED)

gcnsim_sources(sources api objects)
add_library(gcnsim_opencl MODULE EXCLUDE_FROM_ALL ${sources})
# In the build tree as in an install, it lies in ../lib/gcnsim from the program.
set_target_properties(gcnsim_opencl PROPERTIES OUTPUT_NAME gcnsim-opencl UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gcnsim
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(gcnsim_opencl PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(gcnsim_opencl PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
# The time goes to the simulator, and the entry points' templates are slow to optimise.
target_compile_options(gcnsim_opencl PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(gcnsim_opencl PRIVATE gcnsim_frontend fmt::fmt)
target_link_options(gcnsim_opencl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:--no-undefined)
install(TARGETS gcnsim_opencl LIBRARY DESTINATION lib/gcnsim)

find_package(OpenCL REQUIRED)

# gcnsim_opencl_driver(TARGET SOURCE...) builds an installable client driver.
function(gcnsim_opencl_driver target)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${target} MODULE ${ARGN})
  # The sources are short and their headers long.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12 LINK_DEPENDS ${exports})
  gcnsim_optimise_lightly(${target})
  target_include_directories(${target} PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${target} PRIVATE gcnsim_frontend fmt::fmt)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
endfunction()

gcnsim_sources(sources api objects)
gcnsim_opencl_driver(gcnsim_opencl ${sources})
# In the build tree as in an install, it lies in ../lib/gcnsim from the program.
set_target_properties(gcnsim_opencl PROPERTIES OUTPUT_NAME gcnsim-opencl
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gcnsim)
install(TARGETS gcnsim_opencl LIBRARY DESTINATION lib/gcnsim)

# A second driver, with all of this folder instrumented. Its own code comes before the frontend's copy of it.
if(GCNSIM_SANITIZER)
  gcnsim_sources(sources .)
  gcnsim_opencl_driver(sanitized_driver ${sources})
  target_link_options(sanitized_driver PRIVATE LINKER:--allow-multiple-definition)
  gcnsim_sanitize(sanitized_driver)
endif()

# The baseline is comparable between machines only with exactly these options, so it bypasses the project's.
# It needs an x86-64 host, and is therefore built only on request, with the benchmark.
set(ceiling ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gcnsim-ceiling)
add_custom_command(OUTPUT ${ceiling}
                   COMMAND ${CMAKE_CXX_COMPILER} -O3 -march=x86-64-v3 ${CMAKE_CURRENT_SOURCE_DIR}/ceiling.cpp -o ${ceiling}
                   DEPENDS ceiling.cpp VERBATIM)

find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  return()
endif()
set(GCNSIM_OCLGRIND /usr/lib/oclgrind/liboclgrind-rt-icd.so CACHE FILEPATH "Oclgrind's OpenCL driver, for the benchmark")

add_executable(gcnsim-bench EXCLUDE_FROM_ALL full_size.cpp main.cpp meters.cpp oclgrind.cpp sampling.cpp speed.cpp
               start_up.cpp study.cpp threads.cpp ${ceiling})
target_compile_definitions(gcnsim-bench PRIVATE GCNSIM_CEILING="${ceiling}" GCNSIM_OCLGRIND="${GCNSIM_OCLGRIND}"
                           GCNSIM_RELEASE="${PROJECT_BINARY_DIR}/release/build/bin/gcnsim"
                           GCNSIM_PROGRAM="$<TARGET_FILE:gcnsim>" GCNSIM_WORKLOADS="${PROJECT_SOURCE_DIR}/workloads")
gcnsim_optimise_moderately(gcnsim-bench)
target_link_libraries(gcnsim-bench PRIVATE gcnsim_tools nlohmann_json::nlohmann_json)
gcnsim_use_opencl_bindings(gcnsim-bench)
add_dependencies(gcnsim-bench gcnsim)

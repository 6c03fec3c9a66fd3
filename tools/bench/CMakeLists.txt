# The baseline is comparable between machines only with exactly these options, so it bypasses the project's.
# It needs an x86-64 host, and is therefore built only on request, with the benchmark.
set(ceiling ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gcnsim-ceiling)
add_custom_command(OUTPUT ${ceiling}
                   COMMAND ${CMAKE_CXX_COMPILER} -O3 -march=x86-64-v3 ${CMAKE_CURRENT_SOURCE_DIR}/ceiling.cpp -o ${ceiling}
                   DEPENDS ceiling.cpp VERBATIM)

add_executable(gcnsim-bench EXCLUDE_FROM_ALL bench.cpp ${ceiling})
target_compile_definitions(gcnsim-bench PRIVATE GCNSIM_CEILING="${ceiling}"
                           GCNSIM_WORKLOADS="${PROJECT_SOURCE_DIR}/workloads")
target_link_libraries(gcnsim-bench PRIVATE gcnsim_tools)

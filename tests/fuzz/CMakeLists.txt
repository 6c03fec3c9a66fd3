# In any other build this target only shows the sources to clang-tidy.
gcnsim_sources(sources .)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzz_targets PUBLIC gcnsim_frontend gcnsim_test_support)
target_compile_definitions(fuzz_targets PRIVATE ${workloads} GCNSIM_FUZZ_RUNS="${PROJECT_BINARY_DIR}/runs")

if(GCNSIM_INSTRUMENT STREQUAL fuzz)
  add_executable(fuzzers EXCLUDE_FROM_ALL)
  target_link_libraries(fuzzers PRIVATE fuzz_targets)
  target_link_options(fuzzers PRIVATE -fsanitize=fuzzer)
  # Tracing every comparison guides a parser, and only slows a loop over lanes.
  target_compile_options(gcnsim_isa PRIVATE -fno-sanitize-coverage=trace-cmp)
  target_compile_options(gcnsim_sim PRIVATE -fno-sanitize-coverage=trace-cmp)
  # Coverage is counted in the product alone.
  target_compile_options(fuzz_targets PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(gcnsim_test_support PRIVATE -fno-sanitize=fuzzer-no-link -O0)
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

gcnsim_sources(sources support)
gcnsim_library(test_support ${sources})
target_link_libraries(gcnsim_test_support PUBLIC gcnsim_isa)

gcnsim_test(isa)
gcnsim_test(sim gcnsim_frontend)
gcnsim_test(frontend gcnsim_frontend)
target_compile_definitions(frontend_tests PRIVATE GCNSIM_DEVICE_LIBRARIES="${GCNSIM_DEVICE_LIBRARIES}")

find_package(OpenCL REQUIRED)
gcnsim_test(differential gcnsim_frontend)
gcnsim_use_opencl_bindings(differential_tests)

gcnsim_test(opencl gcnsim_frontend OpenCL::OpenCL)
target_compile_definitions(opencl_tests PRIVATE GCNSIM_OPENCL_DRIVER="$<TARGET_FILE:gcnsim_opencl>")
set_target_properties(opencl_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
add_dependencies(opencl_tests gcnsim_opencl)

add_executable(llvm_encodings EXCLUDE_FROM_ALL programs/llvm_encodings.cpp)
target_link_libraries(llvm_encodings PRIVATE gcnsim_test_support)
target_compile_options(llvm_encodings PRIVATE -O0)

add_executable(rewrite_library EXCLUDE_FROM_ALL programs/rewrite_library.cpp)
target_link_libraries(rewrite_library PRIVATE gcnsim_frontend)
target_compile_options(rewrite_library PRIVATE -O0)

set(workloads GCNSIM_WORKLOADS="${PROJECT_SOURCE_DIR}/workloads")
gcnsim_test(workloads gcnsim_frontend fmt::fmt)
target_compile_definitions(workloads_tests PRIVATE ${workloads})

add_subdirectory(fuzz)

gcnsim_test(tools gcnsim_tools nlohmann_json::nlohmann_json)
target_compile_definitions(tools_tests PRIVATE ${workloads} GCNSIM_PROGRAM="$<TARGET_FILE:gcnsim>")
add_executable(opencl_client programs/opencl_client.cpp)
target_link_libraries(opencl_client PRIVATE OpenCL::OpenCL)
target_compile_options(opencl_client PRIVATE -O0)
target_compile_definitions(tools_tests PRIVATE GCNSIM_OPENCL_CLIENT="$<TARGET_FILE:opencl_client>")
add_dependencies(tools_tests gcnsim opencl_client)
if(GCNSIM_INSTRUMENT)
  set_property(SOURCE tools/limits_test.cpp PROPERTY COMPILE_DEFINITIONS GCNSIM_SANITIZED)
endif()

add_test(NAME Report.WorksInABrowser WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/report
         COMMAND /usr/bin/python3 -B -m unittest discover --pattern *_test.py)
add_test(NAME Results.OpenInH5pyAndReport COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools/results_test.py)
add_test(NAME Npy.AgreesWithNumPy COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools/npy_test.py)
add_test(NAME Release.StoredFilesOpenWhole COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/release/release_test.py)
add_test(NAME Hip.ServesEveryGroupOfCalls COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hip/api_test.py)
add_test(NAME Hip.ChoosesCodeAndReplaysCaptures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hip/exec_test.py)
set_tests_properties(Report.WorksInABrowser Results.OpenInH5pyAndReport Npy.AgreesWithNumPy Release.StoredFilesOpenWhole
                     Hip.ServesEveryGroupOfCalls Hip.ChoosesCodeAndReplaysCaptures
                     PROPERTIES TIMEOUT 600 ENVIRONMENT
                     "GCNSIM_PROGRAM=$<TARGET_FILE:gcnsim>;GCNSIM_CACHE_DIR=${PROJECT_BINARY_DIR}/compile-cache")

function(gcnsim_python_test name folder file)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder} COMMAND /usr/bin/python3 -B -m unittest ${file})
  set(environment GCNSIM_PROGRAM=$<TARGET_FILE:gcnsim> GCNSIM_CACHE_DIR=${PROJECT_BINARY_DIR}/compile-cache
                  PYTHONPATH=${PROJECT_BINARY_DIR}/lib/python3/dist-packages:${CMAKE_CURRENT_SOURCE_DIR}/tuning)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()
gcnsim_python_test(Expressions.AgreeWithPython tuning expressions_test)
gcnsim_python_test(Tune.FindsRejectsAndCarriesOn tuning tune_test)
gcnsim_python_test(Tune.ReadsAndWritesT1AndT4 tuning interchange_test)
gcnsim_python_test(Hip.StreamsOverlap hip overlap_test)
gcnsim_python_test(With.SharesTheDevice research with_test)
gcnsim_python_test(Study.AddsValuesAndRunsOnlyTheNewPoints research extension_test)
if(TARGET gcnsim_python)
  gcnsim_python_test(Plugins.WorkEverywhere research plugins_test)
  gcnsim_python_test(Python.AgreesWithNumPyAndTheCommand python package_test)
endif()

# One launch for each way that advice can go. `tools/dev advice` checks them all.
add_test(NAME Advice.AgreesWithWhatIf COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/advice/check.py $<TARGET_FILE:gcnsim>
         reduction bottlenecks/too_few_groups 02-latency/chase32 05-unrolling/u4 06-fetch/short256 09-queens/roomy
         10-hoisting/one_held 11-costs/bank2)
add_test(NAME Advice.CheckFindsContradictions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/advice/claims_test.py)
set_tests_properties(Advice.AgreesWithWhatIf PROPERTIES TIMEOUT 600 ENVIRONMENT GCNSIM_CACHE_DIR=${PROJECT_BINARY_DIR}/compile-cache)

add_test(NAME Package.WorksFromAMovedInstall COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh install ${PROJECT_BINARY_DIR})
set_tests_properties(Package.WorksFromAMovedInstall PROPERTIES TIMEOUT 600 ENVIRONMENT
                     "CXX=${CMAKE_CXX_COMPILER};LDFLAGS=${sanitize_option}")
# That test builds the examples against the install. This target only shows them to clang-tidy.
file(GLOB examples ${PROJECT_SOURCE_DIR}/examples/*/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples PRIVATE gcnsim_shared)
set_target_properties(examples PROPERTIES UNITY_BUILD OFF)

# Every page's links and names, and the examples of the quick pages. `tools/dev check-docs` runs them all.
add_test(NAME Docs.MatchTheProduct WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/docs
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual/check.py ${PROJECT_BINARY_DIR}
                 reference/commands.md reference/compiling.md guide/exec.md guide/launches.md)
add_test(NAME Docs.CheckFindsMistakes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual/check_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(Docs.MatchTheProduct PROPERTIES TIMEOUT 600 ENVIRONMENT GCNSIM_CACHE_DIR=${PROJECT_BINARY_DIR}/compile-cache)

foreach(page parameters counters fields)
  add_test(NAME Docs.${page}_page_follows_its_declarations
           COMMAND sh -c [["$0" $1 | diff -u "$2" - || { echo 'The page is stale; run tools/dev docs'; exit 1; }]]
                   $<TARGET_FILE:gcnsim-reference> ${page} ${PROJECT_SOURCE_DIR}/docs/reference/${page}.md)
endforeach()

# The portable path as a host without FMA or SSE4.1 runs it: on the C library's own fma and rounding routines.
add_test(NAME VectorRows.AllHostPathsAgreeOnOldHosts COMMAND isa_tests --gtest_filter=VectorRows.AllHostPaths*)
set_tests_properties(VectorRows.AllHostPathsAgreeOnOldHosts
                     PROPERTIES ENVIRONMENT "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-SSE4_1")

# A process has one registry of policies, in a small library of its own, which the command, both of `exec`'s drivers and
# every plug-in share.
gcnsim_sources(policy_sources device policies)
add_library(gcnsim_policies SHARED ${policy_sources} ${PROJECT_SOURCE_DIR}/isa/rewrite/spill_policy.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/policies/exports.map)
set_target_properties(gcnsim_policies PROPERTIES OUTPUT_NAME gcnsim-policies EXPORT_NAME plugin SOVERSION ${PROJECT_VERSION}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gcnsim LINK_DEPENDS ${exports})
target_compile_features(gcnsim_policies INTERFACE cxx_std_20)
target_link_libraries(gcnsim_policies PRIVATE fmt::fmt)
target_link_options(gcnsim_policies PRIVATE LINKER:--version-script=${exports},-z,nodelete ${no_undefined_symbols})
target_link_libraries(gcnsim_isa INTERFACE gcnsim_policies)

# A plug-in shares these headers' layouts with the core, so its version is theirs.
set(headers isa/rewrite/spill_policy.h isa/target.h sim/device/choices.def sim/device/device.h sim/device/line.h
            sim/device/parameters.def)
foreach(name allocation cache dispatch dram events fetch plugin policy register_file registry unit)
  list(APPEND headers sim/policies/${name}.h)
endforeach()
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
include(${PROJECT_SOURCE_DIR}/cmake/Digest.cmake)
gcnsim_digest(digest ${headers})
set(version_header ${CMAKE_CURRENT_BINARY_DIR}/include/sim/policies/interface_version.h)
file(CONFIGURE OUTPUT ${version_header} CONTENT "#pragma once\n#define GCNSIM_INTERFACE_VERSION \"${PROJECT_VERSION}+${digest}\"\n")
target_sources(gcnsim_policies PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES ${headers})
# One base may not lie within another, so this header is installed apart.
target_include_directories(gcnsim_policies PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(FILES ${version_header} DESTINATION include/gcnsim/sim/policies)

gcnsim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/sim/(\\./)?(device|policies)/")
gcnsim_library(sim ${sources})
find_package(TBB REQUIRED)
target_link_libraries(gcnsim_sim PUBLIC gcnsim_isa gcnsim_policies PRIVATE TBB::tbb)
set_source_files_properties(./threads/host_threads.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(GCNSIM_INSTRUMENT STREQUAL thread)
  # TBB's templates would seem to race with the rest of TBB, which is not instrumented.
  set_source_files_properties(./threads/host_threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()

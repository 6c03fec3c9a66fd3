set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
file(STRINGS ${exports} lines REGEX "^    .*;$")
string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${lines}")
list(TRANSFORM names REPLACE ".+" "GCNSIM_EXPORTED(\\0)\n")
list(JOIN names "" entries)
file(CONFIGURE OUTPUT hip_exports.inc CONTENT "@entries@" @ONLY)

gcnsim_sources(sources api objects)
add_library(gcnsim_hip OBJECT ${sources} unsupported.cpp)
set_target_properties(gcnsim_hip PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 18)
set_source_files_properties(unsupported.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
gcnsim_optimise_moderately(gcnsim_hip)
target_compile_definitions(gcnsim_hip PUBLIC __HIP_PLATFORM_AMD__)
target_include_directories(gcnsim_hip PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gcnsim_hip PUBLIC gcnsim_frontend fmt::fmt)

# The libraries have the real ones' names, so they lie in a folder that only `gcnsim exec` has programs search.
set(folder ${PROJECT_BINARY_DIR}/lib/gcnsim/hip)
foreach(major 5 6)
  add_library(gcnsim_hip${major} SHARED version.cpp)
  set_target_properties(gcnsim_hip${major} PROPERTIES PREFIX "" OUTPUT_NAME libamdhip64.so.${major} SUFFIX "" INSTALL_RPATH $ORIGIN/..
                                                      LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${exports})
  target_compile_definitions(gcnsim_hip${major} PRIVATE GCNSIM_HIP_MAJOR=${major})
  target_link_libraries(gcnsim_hip${major} PRIVATE gcnsim_hip)
  # Its callback thread may outlive a dlclose().
  target_link_options(gcnsim_hip${major} PRIVATE LINKER:--version-script=${exports},-Bsymbolic-functions,-z,nodelete
                                                 ${no_undefined_symbols})
  install(TARGETS gcnsim_hip${major} LIBRARY DESTINATION lib/gcnsim/hip)
endforeach()

# hipRTC is part of the same library. A program that opens one by a name without a version gets HIP 6.
file(MAKE_DIRECTORY ${folder})
foreach(link libhiprtc.so.5:5 libhiprtc.so.6:6 libhiprtc.so:6 libamdhip64.so:6)
  string(REPLACE ":" ";" link ${link})
  list(POP_FRONT link name major)
  file(CREATE_LINK libamdhip64.so.${major} ${folder}/${name} SYMBOLIC)
  install(FILES ${folder}/${name} DESTINATION lib/gcnsim/hip)
endforeach()

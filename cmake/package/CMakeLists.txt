# What an install holds besides the program, its driver and the workloads, and the .deb of it all.

# Outside projects depend on these headers and on those of sim/CMakeLists.txt, so the list is short and each addition is a promise.
set(public_headers
    frontend/spec/spec.h
    frontend/support/note.h
    isa/error.h
    sim/launch/mode.h
    tools/analysis/bottleneck.h
    tools/analysis/observation.h
    tools/api/gcnsim.h
    tools/experiment/job_options.h
    tools/program.h)
list(TRANSFORM public_headers PREPEND ${PROJECT_SOURCE_DIR}/)
target_sources(gcnsim_shared PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES ${public_headers})

include(CMakePackageConfigHelpers)
install(TARGETS gcnsim_shared gcnsim_policies gcnsim_main EXPORT gcnsim
        LIBRARY DESTINATION lib/gcnsim ARCHIVE DESTINATION lib/gcnsim FILE_SET HEADERS DESTINATION include/gcnsim)
install(EXPORT gcnsim NAMESPACE gcnsim:: FILE gcnsimConfig.cmake DESTINATION lib/cmake/gcnsim)
# A plug-in can be built against the build tree too.
set(config ${PROJECT_BINARY_DIR}/lib/cmake/gcnsim)
export(EXPORT gcnsim NAMESPACE gcnsim:: FILE ${config}/gcnsimConfig.cmake)
write_basic_package_version_file(${config}/gcnsimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${config}/gcnsimConfigVersion.cmake DESTINATION lib/cmake/gcnsim)

install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/gcnsim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/gcnsim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/gcnsim)

# Writes the pages of docs/ that follow from declarations.
add_executable(gcnsim-reference reference.cpp)
target_link_libraries(gcnsim-reference PRIVATE gcnsim_shared fmt::fmt)
gcnsim_optimise_moderately(gcnsim-reference)

# The manual page and the completions are written from the table of commands.
add_executable(gcnsim-describe completion.cpp main.cpp man_page.cpp)
set_target_properties(gcnsim-describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(gcnsim-describe PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(gcnsim-describe PRIVATE gcnsim_shared fmt::fmt)
gcnsim_optimise_moderately(gcnsim-describe)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/workloads/lessons/*/lesson.toml)
add_custom_command(OUTPUT gcnsim.1.gz gcnsim.bash _gcnsim
                   COMMAND gcnsim-describe
                   COMMAND gzip -9nf gcnsim.1
                   DEPENDS gcnsim-describe gcnsim_shared ${lessons} VERBATIM)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.1.gz DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.bash DESTINATION share/bash-completion/completions RENAME gcnsim)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_gcnsim DESTINATION share/zsh/vendor-completions)

# A build of the program alone can be installed.
add_custom_target(descriptions DEPENDS gcnsim.1.gz)
add_dependencies(gcnsim descriptions gcnsim_main)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# The format demands an address, and this one is reserved never to exist.
set(CPACK_PACKAGE_CONTACT "The gcnsim project <gcnsim@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "cycle-approximate simulator of AMD GCN compute units")
set(CPACK_PACKAGE_DESCRIPTION [[
gcnsim compiles an OpenCL or HIP kernel under each register budget, runs the
machine code on a model of an AMD GCN or CDNA GPU, and says which is fastest
and why. It also tunes whole kernels, from Python too, and runs
unmodified OpenCL and HIP programs, design-space studies and
lessons in GPU scheduling. It needs no GPU.]])
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What no linked library reveals: the compiler, HIP's headers, and the loader through which programs reach the driver.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, lld-19, rocm-device-libs, libamdhip64-dev, ocl-icd-libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, lld-22, python3-numpy")  # clang 22 is for Triton's files
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, hdf5-tools, hipcc, python3-h5py, python3-pandas, slurm-client")
include(CPack)

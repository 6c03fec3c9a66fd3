find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET libzstd zlib)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp REQUIRED)

set(GCNSIM_DEVICE_LIBRARIES /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode
    CACHE PATH "Where the ROCm device libraries are at run time")

gcnsim_sources(sources support code_object compiler device arguments options runtime launch opencl/program)
gcnsim_library(frontend ${sources})
target_compile_definitions(gcnsim_frontend PRIVATE GCNSIM_DEVICE_LIBRARIES="${GCNSIM_DEVICE_LIBRARIES}")
target_link_libraries(gcnsim_frontend PUBLIC gcnsim_sim
                      PRIVATE fmt::fmt PkgConfig::elfutils PkgConfig::compression PkgConfig::xxhash PkgConfig::muparser
                              Boost::program_options tomlplusplus::tomlplusplus yaml-cpp ${CMAKE_DL_LIBS})
gcnsim_optimise_moderately(gcnsim_frontend)
# These see every byte of a buffer.
set_source_files_properties(arguments/fillers.cpp arguments/npy.cpp PROPERTIES COMPILE_OPTIONS -O3)
gcnsim_embed(gcnsim_frontend device_cards.inc device/cards/*.toml)
gcnsim_embed(gcnsim_frontend device_families.inc device/families/*.toml)

add_subdirectory(opencl)
add_subdirectory(hip)

find_package(Boost REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)

gcnsim_sources(sources analysis cli commands exec lesson sweep views)
gcnsim_library(tools ${sources})
target_link_libraries(gcnsim_tools PUBLIC gcnsim_frontend fmt::fmt
                      PRIVATE Boost::program_options nlohmann_json::nlohmann_json TBB::tbb tomlplusplus::tomlplusplus)
gcnsim_optimise_lightly(gcnsim_tools)
gcnsim_embed(gcnsim_tools page_files.inc views/html/page/*.html views/html/page/*.css views/html/page/*.js)

add_executable(gcnsim main.cpp)
target_compile_definitions(gcnsim PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(gcnsim PRIVATE gcnsim_tools)
add_dependencies(gcnsim gcnsim_opencl)  # which `gcnsim exec` has programs load

install(TARGETS gcnsim)
# In the build tree as in an install, the lessons lie under ../share/gcnsim from the program.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/workloads DESTINATION share/gcnsim)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gcnsim)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/workloads ${PROJECT_BINARY_DIR}/share/gcnsim/workloads SYMBOLIC)

add_subdirectory(bench)

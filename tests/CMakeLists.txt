find_package(GTest REQUIRED)
include(GoogleTest)

gcnsim_sources(sources support)
gcnsim_library(test_support ${sources})
target_link_libraries(gcnsim_test_support PUBLIC gcnsim_isa)

gcnsim_test(isa)

gcnsim_sources(sources .)
gcnsim_library(sim ${sources})
target_link_libraries(gcnsim_sim PUBLIC gcnsim_isa)

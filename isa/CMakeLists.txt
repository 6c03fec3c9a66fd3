gcnsim_sources(sources .)
gcnsim_library(isa ${sources})
target_link_libraries(gcnsim_isa PUBLIC fmt::fmt)

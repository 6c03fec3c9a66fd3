gcnsim_sources(sources .)
gcnsim_library(isa ${sources})
target_link_libraries(gcnsim_isa PUBLIC fmt::fmt)
# Float exceptions stay masked, and lane loops that choose between floats vectorise only if GCC knows it.
target_compile_options(gcnsim_isa PRIVATE -fno-trapping-math)

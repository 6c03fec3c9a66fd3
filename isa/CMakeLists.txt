gcnsim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/spill_policy.cpp$")  # it is in the library of policies
gcnsim_library(isa ${sources})
target_link_libraries(gcnsim_isa PUBLIC fmt::fmt)
# Float exceptions stay masked, and lane loops that choose between floats vectorise only if GCC knows it.
target_compile_options(gcnsim_isa PRIVATE -fno-trapping-math)

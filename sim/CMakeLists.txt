gcnsim_sources(policy_sources policies)
gcnsim_library(policies ${policy_sources})

gcnsim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/policies/[^/]+$")
gcnsim_library(sim ${sources})
# Nothing names a policy, which registers itself, so the linker must be told to keep them all.
target_link_libraries(gcnsim_sim PUBLIC gcnsim_isa $<LINK_LIBRARY:WHOLE_ARCHIVE,gcnsim_policies>)

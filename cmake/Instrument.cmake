# Instruments the whole build folder, with clang, for `tools/dev sanitize` and `tools/dev fuzz`.
set(GCNSIM_INSTRUMENT "" CACHE STRING "address (with undefined behaviour), thread, or fuzz (address, with coverage)")

set(sanitizers_address address,undefined)
set(sanitizers_thread thread)
set(sanitizers_fuzz address,undefined,fuzzer-no-link)

if(GCNSIM_INSTRUMENT)
  set(sanitize_option -fsanitize=${sanitizers_${GCNSIM_INSTRUMENT}})
  # Warnings are the ordinary build's job: instrumented code sets off false ones.
  add_compile_options(-w -O1 -g1 -fno-omit-frame-pointer ${sanitize_option} -fno-sanitize-recover=all)
  if(NOT GCNSIM_INSTRUMENT STREQUAL thread)
    # Clang 19 takes the last step of a reverse iterator for an overrun. AddressSanitizer finds the real ones.
    add_compile_options(-fno-sanitize=object-size)
  endif()
  add_link_options(${sanitize_option})
  # An index that stays within an object, as in a wave's registers, escapes the sanitizers.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
else()
  # An instrumented library leaves the sanitizer's runtime to the program.
  set(no_undefined_symbols LINKER:--no-undefined)
endif()

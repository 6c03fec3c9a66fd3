# gcnsim_digest(VARIABLE FILE...) hashes what C++ files say, whatever their comments and layout.
function(gcnsim_digest variable)
  set(hashes "")
  foreach(file ${ARGN})
    file(READ ${file} text)
    string(REGEX REPLACE "(^|[ \n])//[^\n]*" "" text "${text}")
    string(REGEX REPLACE "[ \t\r\n]+" " " text "${text}")
    string(SHA256 hash "${text}")
    list(APPEND hashes ${hash})
  endforeach()
  list(SORT hashes)
  string(SHA256 hash "${hashes}")
  string(SUBSTRING ${hash} 0 12 hash)
  set(${variable} ${hash} PARENT_SCOPE)
endfunction()

# As a script, it writes OUTPUT: a function that returns the digest of the files that LIST names.
if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${LIST} files)
  gcnsim_digest(digest ${files})
  file(WRITE ${OUTPUT} "#include \"tools/results/model_digest.h\"\n"
                       "std::string_view gcnsim::tools::model_digest() { return \"${digest}\"; }\n")
endif()

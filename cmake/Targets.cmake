# Sources are found by folder, so a new policy, view or test needs no edit to a build file.
function(gcnsim_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# gcnsim_library(NAME SOURCE...) builds gcnsim_NAME, whose includes are spelt from the project's root.
function(gcnsim_library name)
  add_library(gcnsim_${name} STATIC ${ARGN})
  target_include_directories(gcnsim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

# gcnsim_embed(TARGET HEADER PATTERN...) builds text files into TARGET: HEADER holds an initialiser of
# frontend::BuiltInFile for each.
function(gcnsim_embed target header)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file ${files})
    cmake_path(GET file STEM name)
    cmake_path(GET file EXTENSION extension)
    file(READ ${file} text)
    string(APPEND entries "{\"${name}\", \"${extension}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${header} CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# For code that takes little of a run's time. -O3 would only lengthen its build, and so would a sanitizer's -O1.
function(gcnsim_optimise_moderately target)
  if(GCNSIM_INSTRUMENT MATCHES "address|thread")
    target_compile_options(${target} PRIVATE -O0)
  elseif(GCNSIM_INSTRUMENT)
    target_compile_options(${target} PRIVATE -Og)
  else()
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
endfunction()

# Links a program to OpenCL 1.2 through its C++ bindings.
function(gcnsim_use_opencl_bindings target)
  target_link_libraries(${target} PRIVATE OpenCL::OpenCL)
  target_compile_definitions(${target} PRIVATE CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120
                                               CL_HPP_MINIMUM_OPENCL_VERSION=120)
endfunction()

# gcnsim_test(FOLDER LIBRARY...) builds the tests under tests/FOLDER into the program FOLDER_tests.
function(gcnsim_test folder)
  gcnsim_sources(sources ${folder})
  add_executable(${folder}_tests ${sources})
  # Test macros are slow to optimise, and the time goes to the libraries anyway.
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE gcnsim_test_support GTest::gmock GTest::gtest_main ${ARGN})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 ENVIRONMENT "GCNSIM_CACHE_DIR=${PROJECT_BINARY_DIR}/compile-cache")
endfunction()

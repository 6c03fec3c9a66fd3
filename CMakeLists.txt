cmake_minimum_required(VERSION 3.25)
project(gcnsim VERSION 0.1.0 DESCRIPTION "A cycle-approximate simulator of AMD GCN compute units" LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests" ON)
option(GCNSIM_PYTHON "Build the Python package" ON)
option(GCNSIM_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GCNSIM_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The libraries are also loaded into users' processes.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Fusing a multiply with an add would change the results of simulated instructions.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
                    -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # As on x86-64, so that both hosts read and hash text alike.
  add_compile_options(-fsigned-char -Wno-psabi)
endif()

include(GNUInstallDirs)
include(cmake/Instrument.cmake)
include(cmake/Targets.cmake)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
# So that an error in a user's file names its key.
target_compile_definitions(nlohmann_json::nlohmann_json INTERFACE JSON_DIAGNOSTICS=1)

add_subdirectory(isa)
add_subdirectory(sim)
add_subdirectory(frontend)
add_subdirectory(tools)
add_subdirectory(cmake/package)
add_subdirectory(tests/bench)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

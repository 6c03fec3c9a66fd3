cmake_minimum_required(VERSION 3.25)
project(experiments LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(gcnsim 0.1 REQUIRED)

foreach(name virtual_registers register_cache dyncta)
  add_library(${name} MODULE ${name}.cpp)
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE gcnsim::plugin)
endforeach()

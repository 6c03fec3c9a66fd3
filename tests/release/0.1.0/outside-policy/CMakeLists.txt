cmake_minimum_required(VERSION 3.25)
project(outside_policy LANGUAGES CXX)

find_package(gcnsim 0.1 REQUIRED)

# gcnsim::main gives the program all of gcnsim's commands. For a main() of your own, link gcnsim::gcnsim.
add_executable(gcnsim-youngest youngest.cpp)
target_link_libraries(gcnsim-youngest PRIVATE gcnsim::main)

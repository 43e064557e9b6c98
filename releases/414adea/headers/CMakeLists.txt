# Uses each name that the release's manual gives to the author of a scenario. It is built, and never run.
cmake_minimum_required(VERSION 3.25)
project(Headers LANGUAGES CXX CUDA)

find_package(Headway 0.1 REQUIRED)
headway_add_scenarios(names SOURCES host.cpp device.cu PLATFORMS . LINK m)

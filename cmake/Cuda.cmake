# Finds the CUDA toolkit. Where there is one, the target headway_cuda exists. The variable
# headway_cuda_headers lists the folders of its headers, which are enough for all host code.

set(headway_cuda_headers ${HEADWAY_CUDA_HEADERS})

if(HEADWAY_CUDA STREQUAL AUTO)
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # so that a toolkit installed later is found
    message(STATUS "No CUDA toolkit: building the harness without scenarios")
    return()
  endif()
elseif(NOT HEADWAY_CUDA)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "GPUs to compile for; OFF stands for all that the toolkit supports")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

if(NOT CMAKE_CUDA_ARCHITECTURES)
  include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
  headway_default_architectures(CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_COMPILER}" "${CMAKE_SYSTEM_PROCESSOR}")
endif()
message(STATUS "CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")

set(headway_cuda_headers ${CUDAToolkit_INCLUDE_DIRS})
add_library(headway_cuda INTERFACE)
target_link_libraries(headway_cuda INTERFACE CUDA::cudart_static)
if(MSVC)
  # Other projects' sources inherit these. Our macros and CCCL need the conforming preprocessor, and fmt UTF-8.
  target_compile_options(headway_cuda INTERFACE
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=/Zc:preprocessor>
    $<$<COMPILE_LANGUAGE:CXX>:/Zc:preprocessor>
    $<$<COMPILE_LANGUAGE:CXX>:/utf-8>)
endif()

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

# CMake's own `all-major` is a fixed list, wrong for any toolkit newer than that CMake. Machine code runs on
# later GPUs of its major version; the PTX is for GPUs newer than the toolkit.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE supported COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" supported "${supported}")
  list(SORT supported COMPARE NATURAL)
  list(GET supported 0 oldest)
  set(CMAKE_CUDA_ARCHITECTURES ${oldest}-virtual)
  set(previous_major 0)
  foreach(architecture IN LISTS supported)
    math(EXPR major "${architecture} / 10")
    if(major GREATER previous_major)
      list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
      set(newest ${architecture})
    endif()
    set(previous_major ${major})
  endforeach()
  list(APPEND CMAKE_CUDA_ARCHITECTURES ${newest}-virtual)
endif()
message(STATUS "CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")

set(headway_cuda_headers ${CUDAToolkit_INCLUDE_DIRS})
add_library(headway_cuda INTERFACE)
target_link_libraries(headway_cuda INTERFACE CUDA::cudart_static)

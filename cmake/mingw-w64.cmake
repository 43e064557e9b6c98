# Cross-compiles for Windows against Debian's g++-mingw-w64-x86-64-posix, and runs the tests under Wine. It uses
# LLVM's tools, since MinGW's own assembler, archiver and linker take minutes over unoptimized templates.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# The host's header-only libraries serve as they are. Searched last, its C headers cannot hide MinGW's.
# MinGW's C++ library emulates thread-local storage, so its users must.
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include -femulated-tls")
file(GLOB host_package_folders /usr/lib/*-linux-gnu/cmake /usr/lib/cmake /usr/share/cmake)
list(APPEND CMAKE_PREFIX_PATH ${host_package_folders})
set(HEADWAY_GTEST_SOURCE /usr/src/googletest CACHE PATH "Build GoogleTest from this folder")

set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -pthread -fuse-ld=lld")

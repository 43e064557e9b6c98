# Sets <result> to the architectures that serve every GPU which this nvcc supports beside such a processor.
# CMake's own `all-major` is a fixed list, wrong for any toolkit newer than that CMake.
function(headway_default_architectures result nvcc processor)
  execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE supported COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" supported "${supported}")
  list(SORT supported COMPARE NATURAL)

  # Machine code runs on later GPUs of its major version, but a Jetson runs only its own.
  set(jetsons 72 87 101 110)  # Xavier, Orin, and Thor as CUDA 12 and 13 number it
  set(chosen "")
  set(previous_major 0)
  foreach(architecture IN LISTS supported)
    math(EXPR major "${architecture} / 10")
    if(architecture IN_LIST jetsons)
      if(processor MATCHES "^(aarch64|arm64)$")
        list(APPEND chosen ${architecture}-real)
      endif()
    elseif(major GREATER previous_major)
      list(APPEND chosen ${architecture}-real)
      set(newest ${architecture})
      set(previous_major ${major})
    endif()
  endforeach()

  # The PTX is for any other GPU, and for those newer than the toolkit.
  list(GET supported 0 oldest)
  set(${result} ${oldest}-virtual ${chosen} ${newest}-virtual PARENT_SCOPE)
endfunction()

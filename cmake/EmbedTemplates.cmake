# cmake -DFOLDER=<templates> -DOUTPUT=<source file> -P EmbedTemplates.cmake
# Defines what templates.hpp, beside the folder, declares: report.css becomes report_css.

set(source "#include \"${FOLDER}.hpp\"\n\nnamespace headway::templates {\n")
file(GLOB names RELATIVE "${FOLDER}" "${FOLDER}/[a-z]*")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" text)
  string(LENGTH "${text}" length)
  if(length GREATER 16000)
    message(FATAL_ERROR "${name} is too long for one of MSVC's string literals; split it")
  endif()
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  string(APPEND source "const std::string_view ${identifier} = R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}}\n")

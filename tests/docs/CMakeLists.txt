# Compiles the C++ blocks of the README and docs/, so that a page cannot drift from the API.
if(NOT KVLEASE_BUILD_EXAMPLES)
  return()
endif()

find_package(Python3 3.15 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set(extractor "${CMAKE_CURRENT_SOURCE_DIR}/extract_snippets.py")
add_custom_command(
  OUTPUT programs.cpp fragments.cpp
  COMMAND Python3::Interpreter "${extractor}" --programs programs.cpp --fragments fragments.cpp ${pages}
  DEPENDS "${extractor}" ${pages}
  COMMENT "Extracting the C++ blocks of the documentation"
  VERBATIM)

add_library(doc_snippets OBJECT programs.cpp fragments.cpp)
target_include_directories(doc_snippets PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(doc_snippets PRIVATE kvlease::kvlease spdlog::spdlog nlohmann_json::nlohmann_json)
# A block may name a result only to show its type, and may redeclare the names that it is given.
target_compile_options(doc_snippets PRIVATE
  -Wno-shadow -Wno-unused-variable -Wno-unused-but-set-variable -Wno-unused-parameter)
# Inside a namespace, main() loses its implicit "return 0".
set_source_files_properties(programs.cpp PROPERTIES COMPILE_OPTIONS -Wno-return-type)

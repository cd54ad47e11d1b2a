# Script: writes OUTPUT, a source file that holds the text of FILES (relative to ROOT).
set(entries "")
string(REPLACE "," ";" files "${FILES}")
foreach(name IN LISTS files)
  file(READ "${ROOT}/${name}" text)
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"converter/base/embedded.h\"

std::vector<qconv::EmbeddedFile> qconv::EmbeddedFiles() {
  return {
${entries}  };
}
")

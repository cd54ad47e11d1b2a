#include <unistd.h>

#include <iostream>

#include "converter/cli/cli.h"
#include "converter/cli/signals.h"

int main(int argc, char** argv) {
  qconv::HandleSignals();
  qconv::Console console{{std::cout, isatty(STDOUT_FILENO) == 1},
                         {std::cerr, isatty(STDERR_FILENO) == 1}};
  return qconv::RunCommandLine(argc, argv, console);
}

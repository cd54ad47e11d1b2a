#include <unistd.h>

#include <csignal>
#include <iostream>

#include "converter/cli/cli.h"

int main(int argc, char** argv) {
  // Past a file size limit, a write should fail with a message, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  qconv::Console console{{std::cout, isatty(STDOUT_FILENO) == 1},
                         {std::cerr, isatty(STDERR_FILENO) == 1}};
  return qconv::RunCommandLine(argc, argv, console);
}

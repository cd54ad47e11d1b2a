#include <csignal>
#include <iostream>

#include "converter/cli/cli.h"

int main(int argc, char** argv) {
  // Past a file size limit, a write should fail with a message, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  return qconv::RunCommandLine(argc, argv, std::cout, std::cerr);
}

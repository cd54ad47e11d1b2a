#ifndef QCONV_CLI_SIGNALS_H_
#define QCONV_CLI_SIGNALS_H_

namespace qconv {

// Lets an interrupt remove the drafts of the outputs, and gives a message for an input that is cut
// short while it is mapped.
void HandleSignals();

}  // namespace qconv

#endif  // QCONV_CLI_SIGNALS_H_

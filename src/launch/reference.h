// The process in which PyTorch works out the float version of each layer. Failures end the command.
#ifndef ETF_LAUNCH_REFERENCE_H
#define ETF_LAUNCH_REFERENCE_H

#include "accuracy/accuracy.h"
#include "os/command.h"
#include "tensors/tensors.h"

etf_dialogue etf_reference_start(const char *etrecord_path, const char *method);

// Once after the start, and then after each run's values.
void etf_reference_take_answers(etf_dialogue *reference, etf_accuracy *accuracy);

// A run's inputs come first, in their order.
void etf_reference_send_input(etf_dialogue *reference, const etf_tensor_view *input);
void etf_reference_send_run(etf_dialogue *reference, const etf_tensors *tensors);

#endif

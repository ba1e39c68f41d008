// The one connection to a device, through the user's own ssh or adb. It closes when the command
// ends. Failures end the command.
#ifndef ETF_LAUNCH_CONNECTION_H
#define ETF_LAUNCH_CONNECTION_H

#include "base/input.h"
#include "device/protocol.h"

// The first call connects, sends the bundle if the device lacks it, and starts the agent.
const etf_channel *etf_connect(const char *address);

// While this is on, Ctrl-C goes to the runner. Otherwise it ends the command.
void etf_pass_interrupt_on(bool is_on);

enum { ETF_CONTENT_NAME_BYTES = 40 };
void etf_name_by_content(const etf_input *file, char name[ETF_CONTENT_NAME_BYTES]);

// As DATA messages, or else as they are. It shows progress, and is false if the connection is lost.
bool etf_upload(const etf_input *file, const char *title, bool is_in_messages);

// Removes etfast's folder from the device.
void etf_clean_device(const char *address);

#endif

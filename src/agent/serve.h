/* Answers spectax's requests until it closes the link, then ends every process below the agent. */
#pragma once

#include "agent/protocol.h"

void serve(int link, const struct hello *hello);

/* What a guest's console, and QEMU itself, have printed. */
#pragma once

#include "base/error.h"

bool serial_is_blank(int console);
bool serial_shows_panic(int console);
/* Adds the console's end to the error, and the cause that it shows. Returns false. */
bool serial_explain(int console, bool hangs, struct error *err);

/* Decompression, by the tools that come with any system whose kernel uses the format. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool unpack_is_compressed(const char *bytes, size_t length);
/* xz, zstd or gzip; anything else is copied. */
bool unpack(const char *bytes, size_t length, struct buffer *plain, struct error *err);

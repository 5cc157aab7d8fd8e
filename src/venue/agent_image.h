/* The agent's program, carried inside spectax so that there is nothing to install beside it. */
#pragma once

extern const char agent_image[];
extern const char agent_image_end[];
/* For guests. Each is empty where the build had no cross compiler. */
extern const char agent_image_i386[];
extern const char agent_image_i386_end[];
extern const char agent_image_arm64[];
extern const char agent_image_arm64_end[];

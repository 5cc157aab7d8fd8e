/* What the texts of a profile hold. Results are read on systems without perf events too. */
#pragma once

#define SAMPLER_NEEDS \
    "Profiling needs root (sudo), or CAP_PERFMON and CAP_SYSLOG, or kernel.perf_event_paranoid=1 " \
    "with kernel.kptr_restrict=0"

#define SAMPLER_NO_ADDRESSES "/proc/kallsyms hides the kernel's addresses"

/* Flame graph tools colour a frame with this ending as the kernel's. */
#define KERNEL_FRAME_MARK "_[k]"
/* Without call chains, the one frame of every sample in user mode. */
#define USER_FRAME "[user]"
/* A spot's code is this many bytes before the sampled address, and as many from it on. */
#define SPOT_CODE_BYTES 12

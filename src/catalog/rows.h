/* Shorthand for the catalog's tables. Nothing outside the catalog includes it. */
#pragma once

#include "catalog/factors.h"
#include "catalog/vulnerabilities.h"

/* For a wording. */
#define RUNS(name) .effect = WORDING_RUNS, .mechanism = (name)
#define MAY_RUN(name) .effect = WORDING_MAY_RUN, .mechanism = (name)
#define OPENS(which) .effect = WORDING_EXPOSES, .vectors = (which)
#define KEEPS_CLOSED(which) .effect = WORDING_CLOSES, .vectors = (which)
#define FREE .effect = WORDING_HARMLESS

/* For a factor. */
#define FACTOR(text, ...) \
    (&(const struct factor){.name = (text), .proof = PROOF_MECHANISM, __VA_ARGS__})
#define LEVELS(...) ((const struct level[]){__VA_ARGS__, {0}})
#define OFF .name = "off"
#define ON .name = "on", .protects = true
#define PROTECTED(text) .name = (text), .protects = true
#define KNOB(text, is_protected) .name = (text), .protects = (is_protected), .knob_only = true
/* Not spectre_v2=on, which forces IBPB and STIBP as well. */
#define RETPOLINE "spectre_v2=retpoline,generic"

#define NO_SPECULATION "an emulated CPU does not speculate"

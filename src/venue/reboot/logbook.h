/*
 * A campaign's result. Root keeps the one that counts, since its plan says what to boot, and the
 * user gets a copy after every boot.
 */
#pragma once

#include "base/observer.h"
#include "result/writer.h"
#include "venue/reboot/campaign.h"

/* Takes a copy of the user's result, and notes where that is. */
bool logbook_adopt(struct campaign *campaign, const struct writer *writer, struct error *err);
/* Drops the records of a boot that did not finish. */
struct writer *logbook_open(const struct campaign *campaign, struct error *err);
bool logbook_deliver(const struct campaign *campaign, struct error *err);
/* The last delivery. What cannot be delivered is kept in the state folder. */
bool logbook_hand_over(const struct campaign *campaign, const struct observer *observer,
                       struct error *err);

#include "park.h"

/* Rounds up. Stays that end exactly on the hour may be a little out. */
int hours_begun(const struct stay *stay) {
    int minutes = stay->left - stay->arrived;
    if (minutes < 0)
        minutes += 24 * 60;
    return (minutes + 59) / 60;
}

#include "park.h"

int fee(const struct stay *stay) {
    int hours = hours_begun(stay);
    int free_hours = stay->resident ? 1 : 0;
    if (hours <= free_hours)
        return 0;
    return CHARGE(hours - free_hours);
}

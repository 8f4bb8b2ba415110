#ifndef PARK_H
#define PARK_H

#define HOURLY_PENCE 200
#define CHARGE(hours) (HOURLY_PENCE * hours)

struct stay {
    const char *plate;
    int arrived, left; /* minutes after midnight */
    int resident;
};

int hours_begun(const struct stay *stay);
int fee(const struct stay *stay);

#endif

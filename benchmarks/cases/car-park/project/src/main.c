#include "park.h"
#include <stdio.h>

static void receipt(const struct stay *stay) {
    int pence = fee(stay);
    printf("%s: %d h, %d.%02d\n", stay->plate, hours_begun(stay), pence / 100, pence % 100);
}

int main(void) {
    const struct stay stays[] = {
        {"VIS 101", 540, 700, 0},
        {"RES 202", 600, 780, 1},
        {"RES 303", 600, 630, 1},
    };
    for (size_t n = 0; n < sizeof stays / sizeof *stays; n++)
        receipt(&stays[n]);
    return 0;
}

#include "station.h"
#include <stdio.h>

int main(void) {
    const char *names[] = {"roof", "pond"};
    struct average average = {0};
    for (int poll = 0; poll < 500; poll++) {
        for (int n = 0; n < 2; n++) {
            double celsius;
            enum status status = sensor_read(names[n], &celsius);
            if (status == UNAVAILABLE) {
                fprintf(stderr, "poll %d: %s unavailable (locked by its driver?)\n", poll, names[n]);
                return 1;
            }
            if (status == READY)
                average_add(&average, celsius);
        }
    }
    printf("average %.1f C\n", average_value(&average));
    return 0;
}

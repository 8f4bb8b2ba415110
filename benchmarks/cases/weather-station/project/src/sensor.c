#include "station.h"
#include <stdio.h>

enum status sensor_read(const char *name, double *celsius) {
    char path[128];
    snprintf(path, sizeof path, "sensors/%s", name);
    FILE *file = fopen(path, "r");
    if (!file)
        return UNAVAILABLE;
    if (fscanf(file, "%lf", celsius) != 1)
        return WARMING;
    fclose(file);
    return READY;
}

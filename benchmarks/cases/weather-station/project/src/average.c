#include "station.h"

void average_add(struct average *average, double value) {
    average->sum += value;
    average->count++;
}

double average_value(const struct average *average) {
    return average->count ? average->sum / average->count : 0;
}

#ifndef STATION_H
#define STATION_H

enum status { READY, WARMING, UNAVAILABLE };

struct average {
    double sum;
    int count;
};

enum status sensor_read(const char *name, double *celsius);
void average_add(struct average *average, double value);
double average_value(const struct average *average);

#endif

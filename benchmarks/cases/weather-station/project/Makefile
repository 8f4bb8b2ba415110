weather-station: $(wildcard src/*)
	$(CC) -std=c11 -Wall -Wextra -o $@ src/*.c

car-park: $(wildcard src/*)
	$(CC) -std=c11 -Wall -Wextra -o $@ src/*.c

final class Seats {
    private final int capacity;
    private int sold;

    Seats(int capacity) {
        this.capacity = capacity;
    }

    synchronized boolean available() {
        return sold < capacity;
    }

    synchronized int take() {
        return ++sold;
    }

    synchronized String summary() {
        return sold + " sold of " + capacity;
    }
}
